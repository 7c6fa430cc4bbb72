"""A game of Videtwolle at one moment. Cards that the reader may not know are simply absent."""

from collections.abc import Iterable
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from engine.game import DeckShuffled
from engine.messages import Event
from engine.videtwolle import messages as m
from engine.videtwolle.cards import HAND_SIZE


class State(Struct, frozen=True):
    options: m.Options
    hands: dict[int, tuple[str, ...]]
    builds: dict[int, int]
    lead: int
    turn: int | None = None
    holds_six: bool = False
    """Whether the player whose turn it is has yet to discard. The card just drawn is last in their hand."""
    ready: tuple[int, ...] = ()
    stock: tuple[str, ...] = ()
    stock_size: int = 0
    discards: tuple[str, ...] = ()
    showdown: m.HandsCompared | None = None


def begin(options: m.Options, seats: tuple[int, ...], lead: int) -> State:
    return State(options, hands=dict.fromkeys(seats, ()), builds=dict.fromkeys(seats, 0), lead=lead)


def evolve(state: State, event: Event) -> State:
    match event:
        case m.TurnPassed():
            return replace(state, turn=event.to)
        case m.CardDrawn():
            seat, drawn = event.seat, event.secret
            state = _taken_from_stock(state, seat, 1, (drawn.card,) if drawn else ())
            return replace(state, holds_six=True, builds={**state.builds, seat: state.builds[seat] + 1})
        case m.CardDiscarded():
            seat, gone = event.seat, (event.secret.card,) if event.secret else ()
            hands = {**state.hands, seat: tuple([card for card in state.hands[seat] if card not in gone])}
            return replace(state, holds_six=False, hands=hands, discards=state.discards + gone)
        case m.PlayerReadied(seat):
            return replace(state, ready=tuple(sorted((*state.ready, seat))))
        case m.HandDealt(seat, dealt):
            return _taken_from_stock(state, seat, HAND_SIZE, dealt.cards if dealt else ())
        case DeckShuffled(_, size, deck):
            return replace(state, stock=deck.cards if deck else (), stock_size=size, discards=())
        case m.HandsCompared():
            return replace(state, turn=None, showdown=event)
    raise ValueError(f"{event.TYPE} is no event of Videtwolle")


def _taken_from_stock(state: State, seat: int, count: int, known: tuple[str, ...]) -> State:
    hands = {**state.hands, seat: state.hands[seat] + known}
    return replace(state, hands=hands, stock=state.stock[count:], stock_size=state.stock_size - count)


def cards(state: State) -> Iterable[str]:
    return chain(state.stock, state.discards, *state.hands.values())
