"""The journal of all outcomes: filling it, following it, and proving that it only grows."""
