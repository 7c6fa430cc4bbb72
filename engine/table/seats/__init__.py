"""Who sits where, and what each seat may do."""
