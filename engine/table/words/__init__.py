"""A table's events and options in words, for commentary and replays."""
