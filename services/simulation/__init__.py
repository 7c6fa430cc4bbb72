"""`croupier simulate`: bots play each other with no service."""
