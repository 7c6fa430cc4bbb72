"""Deferred work: leases whatever falls due, and runs the handlers that features declare for it."""
