"""`croupier backup` and `restore`: a copy of a service's data, which restores into one Redis or a Cluster."""
