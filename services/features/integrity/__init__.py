"""`croupier audit`: verifies every table of a service, and checks the journal against them."""
