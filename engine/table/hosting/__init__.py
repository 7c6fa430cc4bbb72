"""Hosting a game at a table: finding its package, running its rules and playing its bots."""
