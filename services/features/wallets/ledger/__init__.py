"""`croupier ledger`: adds up all the ISK from the streams alone."""
