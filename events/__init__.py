"""The event store: hash-chained records in streams, and what is derived from them. It knows no game."""
