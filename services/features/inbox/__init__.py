"""Everything that waits for one player: turns, deals, challenges, a seek and tournaments."""
