"""Times and spreadsheets, as people write and read them."""
