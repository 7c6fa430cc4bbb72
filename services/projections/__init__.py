"""Read models. Each file has one index's entries, its queries, and what `rebuild` needs of it."""
