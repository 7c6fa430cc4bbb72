"""What all games share: seats, clocks, Escrow and a table's life cycle."""

from engine.table.deciding import check_buy_in, create, decide
from engine.table.draft import Gap, Inputs
from engine.table.evolving import evolve
from engine.table.scheduling import due
from engine.table.state import Table
from engine.table.viewing import legal, view

__all__ = ["Gap", "Inputs", "Table", "check_buy_in", "create", "decide", "due", "evolve", "legal", "view"]
