"""What may follow a lead, and which of the two cards wins."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from engine.vidrasso.cards import rank, suit

LED, FOLLOWED = 0, 1


class Trumps(NamedTuple):
    suit: str
    rank: int


class Why(StrEnum):
    SECOND_TRUMP_RANK = "second_trump_rank"
    TRUMP_RANK = "trump_rank"
    STRONGER = "stronger"
    TRUMP_SUIT = "trump_suit"
    SUIT_LED = "suit_led"


def may_follow(led: str, within_reach: Sequence[str], trumps: Trumps) -> Sequence[str]:
    """The cards that may follow a lead.

    A trump-rank card keeps its printed suit, so it can be what obliges a player to follow.
    """
    suits = suit(led), trumps.suit
    if suits[0] not in map(suit, within_reach):
        return within_reach
    return [card for card in within_reach if suit(card) in suits or rank(card) == trumps.rank]


def winner(led: str, followed: str, trumps: Trumps) -> tuple[int, Why]:
    """Returns which card wins, `LED` or `FOLLOWED`, and the rule that decided it."""
    if rank(followed) == trumps.rank:
        return FOLLOWED, Why.SECOND_TRUMP_RANK if rank(led) == trumps.rank else Why.TRUMP_RANK
    if rank(led) == trumps.rank:
        return LED, Why.TRUMP_RANK
    if suit(led) == suit(followed):
        return LED if rank(led) < rank(followed) else FOLLOWED, Why.STRONGER
    if suit(followed) == trumps.suit:
        return FOLLOWED, Why.TRUMP_SUIT
    return LED, Why.TRUMP_SUIT if suit(led) == trumps.suit else Why.SUIT_LED
