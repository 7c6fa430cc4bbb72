"""Moves finished play from Redis to the archive."""
