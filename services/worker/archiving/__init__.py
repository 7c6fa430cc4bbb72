"""Moves finished play from Redis to the archive. It uses no job queue, which a full Redis would refuse."""
