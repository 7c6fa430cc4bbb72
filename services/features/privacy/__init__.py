"""A player can download all that the service holds about them, and erase their account."""
