"""A draft of the commit that a tournament's decision will make."""

from engine.messages import Event
from engine.table.values import transfer_id
from engine.tournament.events import EntryRefunded
from engine.tournament.evolving import evolve
from engine.tournament.state import Tournament


class Draft:
    """The events of a decision so far, folded as they are emitted."""

    def __init__(self, state: Tournament) -> None:
        self.state = state
        self.events: list[Event] = []

    def emit(self, event: Event) -> None:
        self.state = evolve(self.state, event)
        self.events.append(event)

    def refund(self, player: str) -> None:
        self.emit(EntryRefunded(player, self.state.terms.entry_fee, self.new_transfer()))

    def new_transfer(self) -> str:
        state = self.state
        return transfer_id(state.id, state.at, state.seq + 1, dated=state.dates_transfers)
