"""Workers: they see to whatever falls due, through the same commit path as a player's move."""
