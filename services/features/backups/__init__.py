"""`croupier backup` and `restore`: a logical copy of a service, which fits any shape of Redis."""
