"""What every feature is built on. Nothing here imports a feature."""
