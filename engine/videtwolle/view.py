"""What everyone may know of a game of Videtwolle."""

from msgspec import Struct

from engine.videtwolle.messages import HandsCompared
from engine.videtwolle.state import State
from engine.videtwolle.story import tie_breaks


class VidetwolleState(Struct, frozen=True):
    """The public state of a game.

    `discarding` is the seat that holds six cards, and `stock` the number of cards left to draw.
    """

    builds: dict[int, int]
    ready: tuple[int, ...]
    lead: int
    discarding: int | None
    stock: int
    showdown: HandsCompared | None
    tie_breaks: dict[str, str]


def view(state: State) -> VidetwolleState:
    return VidetwolleState(
        builds=state.builds,
        ready=state.ready,
        lead=state.lead,
        discarding=state.turn if state.holds_six else None,
        stock=state.stock_size,
        showdown=state.showdown,
        tie_breaks=tie_breaks(state.showdown) if state.showdown else {},
    )
