"""Players' ISK: transfers between streams, and the ledger that checks them."""
