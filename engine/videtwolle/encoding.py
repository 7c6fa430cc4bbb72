"""Videtwolle as numbers. docs/training.md describes each feature."""

from engine.encoding import many_hot, seats_from, share
from engine.game import Encoding, Sight
from engine.videtwolle import messages as m
from engine.videtwolle.cards import DECK, strength
from engine.videtwolle.view import VidetwolleState

_SEATS = 8
_STRONGEST = 27  # six cards of one colour
_LARGEST_ESCROW = 100  # in Build Costs


def observe(sight: Sight) -> dict[str, list[float]]:
    state: VidetwolleState = sight.state
    seats = seats_from(sight.seat, state.builds, _SEATS)
    return {
        "hand": many_hot(sight.hand, DECK),
        "strength": [total / _STRONGEST for total in strength(sight.hand)],
        "discarding": [state.discarding == sight.seat],
        "escrow": [share(sight.escrow, _LARGEST_ESCROW * sight.options.build_cost)],
        "dealt_in": many_hot(state.builds, seats),
        "ready": many_hot(state.ready, seats),
        "builds": [share(state.builds.get(seat, 0), sight.options.build_cap) for seat in seats],
    }


ENCODING = Encoding(observe=observe, actions=(m.Ready(), m.Build(), *map(m.Discard, DECK)))
