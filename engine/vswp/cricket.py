"""The Knave of Clubs: while he is among the community cards, there is cricket."""

from engine.game import Play
from engine.messages import Refusal
from engine.vswp import messages as m
from engine.vswp.state import State

KNAVE_OF_CLUBS = "Jc"

_UNGUARDED: tuple[m.Delivery, ...] = ("wicket", "miss")
_GUARDED: tuple[m.Delivery, ...] = ("wicket", "miss", "deflected", "leg_before_wicket")


def is_on(state: State) -> bool:
    return state.options.cricket and not state.hand.over and KNAVE_OF_CLUBS in state.hand.community


def runs(state: State, seat: int) -> int:
    return int(state.hand.bowled.get(seat) in ("wicket", "leg_before_wicket"))


def take_guard(play: Play[State], seat: int) -> None:
    _require_a_place(play.state, seat)
    if seat in play.state.hand.guards:
        raise Refusal("no_change", "You have taken guard already.")
    play.emit(m.GuardTaken(seat))


def bowl(play: Play[State], seat: int) -> None:
    hand = play.state.hand
    _require_a_place(play.state, seat)
    if seat in hand.bowled:
        raise Refusal("already_bowled", "You may bowl once in a hand.")
    guard = next((other for other in hand.guards if other != seat and other in hand.live), None)
    deliveries = _UNGUARDED if guard is None else _GUARDED
    play.emit(m.Bowled(seat, guard, deliveries[play.draw_lot(len(deliveries))]))


def _require_a_place(state: State, seat: int) -> None:
    if not is_on(state):
        raise Refusal(
            "no_cricket", "Cricket needs its option, and the Knave of Clubs among the community cards."
        )
    if seat not in state.hand.live:
        raise Refusal("no_cricket", "Only those still in the hand play cricket.")
