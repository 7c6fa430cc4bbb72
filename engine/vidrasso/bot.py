"""The strong bot: it weighs the points in a trick against what each card would be worth if kept.

It doesn't count cards. A view shows only the latest trick, so any older card might still be in a hand.
"""

from collections.abc import Sequence
from statistics import fmean

from engine.game import Dice, Move, Sight
from engine.vidrasso import messages as m
from engine.vidrasso.cards import DECK, RANKS, SUITS, rank, suit
from engine.vidrasso.state import HAND_SIZE
from engine.vidrasso.tricks import LED, Trumps, may_follow, winner
from engine.vidrasso.view import VidrassoState

_IMAGINED_HANDS = 12
_AVERAGE_POINTS = 5


def strong(sight: Sight, dice: Dice) -> Move:
    state: VidrassoState = sight.state
    if state.trump_suit is None or state.trump_rank is None:
        return max(sight.legal, key=lambda choice: fmean(_advantage(sight, t) for t in _open(state, choice)))
    trumps = Trumps(state.trump_suit, state.trump_rank)
    playable = [move.card for move in sight.legal if isinstance(move, m.Play)]
    if not playable:
        sign = -1 if sight.options.set_aside == "gift" else 1
        return m.SetAside(max(sight.hand, key=lambda card: sign * rank(card) - _worth(card, trumps)))
    if state.trick:
        return m.Play(max(playable, key=lambda card: _reply_gain(state.trick[0], card, trumps)))
    theirs = _opponent(sight)
    unseen = _unseen(sight)
    reaches = [
        [*state.strawmen[theirs], *dice.sample(unseen, state.hand_sizes[theirs])]
        for _ in range(_IMAGINED_HANDS)
    ]
    return m.Play(max(playable, key=lambda card: _lead_gain(card, reaches, trumps)))


def _worth(card: str, trumps: Trumps) -> float:
    """The points that a card is expected to gain or lose if it is kept for a later trick."""
    if rank(card) == trumps.rank:
        chance = 1.0
    elif suit(card) == trumps.suit:
        chance = 0.95 - 0.02 * rank(card)
    else:
        chance = 0.75 - 0.055 * rank(card)
    return (2 * chance - 1) * (rank(card) + _AVERAGE_POINTS)


def _reply_gain(led: str, reply: str, trumps: Trumps) -> float:
    """The points that the follower wins or loses, less the worth of the card spent."""
    points = rank(led) + rank(reply)
    place, _ = winner(led, reply, trumps)
    return (-points if place == LED else points) - _worth(reply, trumps)


def _lead_gain(led: str, reaches: Sequence[Sequence[str]], trumps: Trumps) -> float:
    """The points that a lead should gain.

    Expects the best reply from each set of cards that the opponent might have within reach.
    """
    gains = {reply: _reply_gain(led, reply, trumps) for reply in set().union(*reaches)}
    best_replies = [max(gains[reply] for reply in may_follow(led, reach, trumps)) for reach in reaches]
    return -fmean(best_replies) - _worth(led, trumps)


def _open(state: VidrassoState, choice: Move) -> list[Trumps]:
    """What trumps could still turn out to be after this choice."""
    named_suit = choice.suit if isinstance(choice, m.ChooseSuit) else state.trump_suit
    named_rank = choice.rank if isinstance(choice, m.ChooseRank) else state.trump_rank
    suits = [named_suit] if named_suit else list(SUITS)
    ranks = [named_rank] if named_rank else list(RANKS)
    return [Trumps(letter, number) for letter in suits for number in ranks]


def _advantage(sight: Sight, trumps: Trumps) -> float:
    """How much more our side of the deal is worth than theirs."""
    strawmen = sight.state.strawmen
    ours = sum(_worth(card, trumps) for card in (*sight.hand, *strawmen[sight.seat]))
    theirs = sum(_worth(card, trumps) for card in strawmen[_opponent(sight)])
    # The face-down cards are shared evenly, so only the hidden hand tips the balance.
    return ours - theirs - HAND_SIZE * fmean(_worth(card, trumps) for card in _unseen(sight))


def _unseen(sight: Sight) -> list[str]:
    state: VidrassoState = sight.state
    seen = set(sight.hand).union(*state.strawmen.values(), state.last_trick.cards if state.last_trick else ())
    return [card for card in DECK if card not in seen]


def _opponent(sight: Sight) -> int:
    state: VidrassoState = sight.state
    return next(seat for seat in state.scores if seat != sight.seat)
