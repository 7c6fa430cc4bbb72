"""Everything that waits for one player: turns, rematches, questions, challenges, a seek and tournaments."""
