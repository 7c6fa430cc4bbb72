"""Players: their names, passwords and sessions, and who is calling."""
