"""Checks and retells logs, and balances the books."""
