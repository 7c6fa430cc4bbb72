"""Checks and retells logs, balances the books, and rebuilds what is derived."""
