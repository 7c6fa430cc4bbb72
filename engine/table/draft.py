"""What a table's decision works with: its inputs, and a draft of the commit that it will make."""

from msgspec import Struct

from engine.messages import Event
from engine.table.evolving import evolve
from engine.table.state import Table
from engine.table.values import transfer_id


class Gap(Struct, frozen=True):
    """A stretch of time in which no player could reach the service."""

    start: int
    end: int


class Inputs(Struct, frozen=True):
    """All that a decision takes from the outside world."""

    now: int
    seed: str
    """Fresh random hex, used only if a seed must be committed to."""
    gaps: tuple[Gap, ...] = ()
    """Known outages, oldest first."""
    reachable_at: int | None = None
    """During an outage, when players could last reach the service. Later deadlines aren't enforced yet."""


class Draft:
    """The events of a decision so far, folded as they are emitted."""

    __slots__ = ("befores", "events", "inputs", "now", "table")

    def __init__(self, table: Table, inputs: Inputs) -> None:
        self.table = table
        self.inputs = inputs
        self.now = max(inputs.now, table.at)
        self.events: list[Event] = []
        self.befores: list[Table] = []

    def emit(self, event: Event) -> None:
        self.befores.append(self.table)
        self.table = evolve(self.table, event)
        self.events.append(event)

    def new_transfer(self) -> str:
        """The id for a transfer that the next event starts. Empty at a tournament's table, which has none."""
        table = self.table
        return (
            "" if table.match else transfer_id(table.id, table.at, table.seq + 1, dated=table.dates_transfers)
        )
