"""`croupier serve`: Redis, an API node and a worker on one machine, kept running by one small process."""
