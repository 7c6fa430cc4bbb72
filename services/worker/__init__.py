"""Workers: they do whatever falls due, through the same commit path as a player's move."""
