"""Verifies and replays exported logs, offline."""
