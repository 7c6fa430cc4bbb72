"""`croupier audit`: verifies every table of a service, archived or not, on all cores."""
