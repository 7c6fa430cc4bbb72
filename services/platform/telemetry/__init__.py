"""How the service is doing: logs, metrics and the health survey."""
