"""Viking Secret Wildcard Poker as numbers. docs/training.md describes each feature."""

from collections.abc import Sequence
from math import log1p

from engine.encoding import many_hot, one_hot, seats_from, share
from engine.game import Encoding, Move, Sight
from engine.vswp import messages as m
from engine.vswp.cards import WITH_JOKERS, DeckCard
from engine.vswp.effects import scored
from engine.vswp.multipliers import GRAPH
from engine.vswp.options import general_deck
from engine.vswp.scoring import HAND_SIZE, PIT_SIZE
from engine.vswp.view import VswpState

_SEATS = 10
_CARDS = tuple(WITH_JOKERS)
_STREETS = ("pit", "knuckle", "flaps", "pants")
_HIGHEST_SCORE = 100_000
_POT_BETS = {"bet_half_pot": 0.5, "bet_pot": 1, "bet_double_pot": 2}
_BETS = ("bet_least", *_POT_BETS, "bet_all")
_LISTED = (m.Fold(), m.Check(), m.Call(), *map(m.Multiply, GRAPH))


def observe(sight: Sight) -> dict[str, list[float]]:
    state: VswpState = sight.state
    seats, deck = seats_from(sight.seat, state.chips, _SEATS), general_deck(sight.options)
    pit, community = [deck[code] for code in sight.hand], [deck[code] for code in state.community]
    all_chips = sight.options.chips * len(state.chips)
    owed = state.price - state.bets.get(sight.seat, 0)

    def scaled(chips: int) -> float:
        return share(log1p(chips), log1p(all_chips)) if chips else 0.0

    return {
        "pit": many_hot(sight.hand, _CARDS),
        "community": many_hot(state.community, _CARDS),
        "add_ons": [_share_of_add_ons(pit), _share_of_add_ons(community)],
        "score": [share(log1p(_points(pit, community, state.gargled == sight.seat)), log1p(_HIGHEST_SCORE))],
        "street": one_hot(state.street, _STREETS),
        "multiplier": one_hot(state.multiplier, GRAPH),
        "pot": [scaled(state.pot), scaled(state.base_bet), scaled(max(owed, 0))],
        "progress": [state.hand_number / sight.options.max_hands],
        "in_hand": many_hot(set(state.order) - set(state.folded), seats),
        "button": one_hot(state.button, seats),
        "chips": [share(state.chips[seat], all_chips) if seat in state.chips else 0.0 for seat in seats],
        "bets": [scaled(state.bets[seat]) if seat in state.bets else 0.0 for seat in seats],
    }


def choices(sight: Sight) -> dict[Move | str, Move]:
    """Bets come in five sizes, of which those that would be too small or too large are closed."""
    moves: dict[Move | str, Move] = {
        move: move for move in sight.legal if not isinstance(move, (m.Bet, m.Vote))
    }
    if bets := [move for move in sight.legal if isinstance(move, m.Bet)]:
        moves |= {"bet_least": bets[0], "bet_all": bets[-1]}
        for name, times in _POT_BETS.items():
            if bets[0].amount < (amount := int(sight.state.pot * times)) < bets[-1].amount:
                moves[name] = m.Bet(amount)
    return moves


def _share_of_add_ons(cards: Sequence[DeckCard]) -> float:
    return share(len([card for card in cards if not card.regular]), len(cards))


def _points(pit: Sequence[DeckCard], community: Sequence[DeckCard], gargled: bool) -> int:
    is_scorable = len(pit) == PIT_SIZE and len(pit) + len(community) >= HAND_SIZE
    return max(scored(pit, community, gargled=gargled).points, 0) if is_scorable else 0


ENCODING = Encoding(observe=observe, actions=(*_LISTED, *_BETS), choices=choices)
