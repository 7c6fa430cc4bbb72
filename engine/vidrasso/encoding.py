"""Vidrasso as numbers. docs/training.md describes each feature."""

from engine.encoding import many_hot, one_hot, share
from engine.game import Encoding, Sight
from engine.vidrasso import messages as m
from engine.vidrasso.cards import DECK, RANKS, SUITS, points
from engine.vidrasso.state import Phase
from engine.vidrasso.view import VidrassoState

_ROUND_POINTS = points(DECK)
_PHASES = (Phase.TRUMPS, Phase.SET_ASIDE, Phase.TRICKS)


def observe(sight: Sight) -> dict[str, list[float]]:
    state: VidrassoState = sight.state
    own, other = seats = sight.seat, sum(state.scores) - sight.seat
    covering = [pile.face_up for pile in state.piles[own] + state.piles[other] if pile.face_down]
    return {
        "hand": many_hot(sight.hand, DECK),
        "own_strawmen": many_hot(state.strawmen[own], DECK),
        "other_strawmen": many_hot(state.strawmen[other], DECK),
        "covering": many_hot(covering, DECK),
        "trick": many_hot(state.trick, DECK),
        "played": many_hot(state.played, DECK),
        "trump_suit": one_hot(state.trump_suit, SUITS),
        "trump_rank": one_hot(state.trump_rank, RANKS),
        "phase": one_hot(state.phase, _PHASES),
        "dealer": [state.dealer == own],
        "points": [state.points[seat] / _ROUND_POINTS for seat in seats],
        "scores": [share(state.scores[seat], sight.options.target) for seat in seats],
    }


ENCODING = Encoding(
    observe=observe,
    actions=(
        *map(m.Play, DECK),
        *map(m.SetAside, DECK),
        *map(m.ChooseSuit, SUITS),
        *map(m.ChooseRank, RANKS),
    ),
)
