"""The log: hash-chained records in Redis streams, and what is derived from them. It knows no game."""
