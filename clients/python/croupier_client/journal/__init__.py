"""The service's journal of outcomes: following it, and checking that it holds this client's games."""
