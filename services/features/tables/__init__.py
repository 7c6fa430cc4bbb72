"""Tables: the lobby, players' commands, live updates, clocks, payouts and bots."""
