"""Notices: what happened to a player's seats, entries and ISK while they were away."""
