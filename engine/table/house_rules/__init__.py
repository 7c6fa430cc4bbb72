"""The living rule book, for games that have one: proposals, disputes, and a human Dealer's rulings."""
