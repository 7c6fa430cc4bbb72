"""Chat at a table. None of it is in any log."""
