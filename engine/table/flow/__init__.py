"""The flow of games at a table: the deal, the clocks, Escrow, the result, and interruptions."""
