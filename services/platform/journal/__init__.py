"""Reading the journal, and keeping read models up to date from it."""
