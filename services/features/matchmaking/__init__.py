"""Finding an opponent, by a challenge or by quick pairing."""
