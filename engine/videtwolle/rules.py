"""The build-up: who may do what, and what follows."""

from collections.abc import Sequence

from engine.game import Card, Cards, Move, Play
from engine.messages import Refusal
from engine.videtwolle import messages as m
from engine.videtwolle.cards import DECK, HAND_SIZE, read_card, strength
from engine.videtwolle.showdown import encounter
from engine.videtwolle.state import State

_BUILD, _READY = m.Build(), m.Ready()


def deal(play: Play[State]) -> None:
    play.shuffle(DECK)
    for seat in play.state.hands:
        play.emit(m.HandDealt(seat, Cards(play.state.stock[:HAND_SIZE])))
    play.emit(m.TurnPassed(to=play.state.lead))


def to_act(state: State) -> Sequence[int]:
    return () if state.turn is None else (state.turn,)


def legal(state: State, seat: int, stack: int) -> Sequence[Move]:
    if seat in state.ready:
        return ()
    if _must_discard(state, seat):
        return [m.Discard(card) for card in state.hands[seat]]
    if seat == state.turn and not _at_cap(state, seat) and stack >= state.options.build_cost:
        return _BUILD, _READY
    return (_READY,)


def decide(play: Play[State], seat: int, move: Move) -> None:
    state = play.state
    if seat in state.ready:
        raise Refusal("already_ready", "You are Ready, and that can't be undone.")
    match move:
        case m.Discard(typed):
            _discard(play, seat, read_card(typed))
        case _ if _must_discard(state, seat):
            raise Refusal("must_discard", "You hold six cards. Discard one first.")
        case m.Build():
            _build(play, seat)
        case m.Ready():
            _ready(play, seat)


def stand(play: Play[State], seat: int) -> None:
    """Makes the seat Ready after a time-out or leaving. A card that it has just drawn is discarded."""
    state = play.state
    if _must_discard(state, seat):
        play.emit(m.CardDiscarded(seat, Card(state.hands[seat][-1])))
    if seat not in state.ready:
        _ready(play, seat)


def _build(play: Play[State], seat: int) -> None:
    state = play.state
    if seat != state.turn:
        raise Refusal("not_your_turn", "You can build only on your turn.")
    if _at_cap(state, seat):
        raise Refusal("build_cap_reached", f"The Build Cap is {state.options.build_cap}.")
    play.charge(seat, state.options.build_cost)
    if not state.stock:
        play.shuffle(state.discards)
    play.emit(m.CardDrawn(seat, Card(play.state.stock[0])))


def _discard(play: Play[State], seat: int, card: str) -> None:
    if not _must_discard(play.state, seat):
        raise Refusal("nothing_to_discard", "You discard only after a build.")
    if card not in play.state.hands[seat]:
        raise Refusal("card_not_held", f"You don't hold {card}.")
    play.emit(m.CardDiscarded(seat, Card(card)))
    if _at_cap(play.state, seat):
        _ready(play, seat)
    else:
        _pass_turn(play, seat)


def _ready(play: Play[State], seat: int) -> None:
    play.emit(m.PlayerReadied(seat))
    if len(play.state.ready) == len(play.state.hands):
        _compare_hands(play)
    elif seat == play.state.turn:
        _pass_turn(play, seat)


def _pass_turn(play: Play[State], seat: int) -> None:
    building = [other for other in play.state.hands if other not in play.state.ready]
    play.emit(m.TurnPassed(to=next((other for other in building if other > seat), building[0])))


def _compare_hands(play: Play[State]) -> None:
    hands = play.state.hands
    outcome = encounter(hands)
    shown = tuple(m.ShownHand(seat, hand, strength(hand)) for seat, hand in hands.items())
    play.emit(m.HandsCompared(shown, outcome))
    play.end(outcome.winners, outcome.reason.value)


def _must_discard(state: State, seat: int) -> bool:
    return state.holds_six and seat == state.turn


def _at_cap(state: State, seat: int) -> bool:
    return state.builds[seat] >= state.options.build_cap
