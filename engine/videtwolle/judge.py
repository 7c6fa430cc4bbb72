"""Compares hands that somebody typed in."""

from typing import Annotated

from msgspec import Meta, Struct

from engine.game import TypedCard, require_distinct
from engine.videtwolle.cards import HAND_SIZE, read_card, strength
from engine.videtwolle.showdown import Reason, encounter

TypedHand = Annotated[list[TypedCard], Meta(min_length=HAND_SIZE, max_length=HAND_SIZE)]


class VidetwolleQuestion(Struct, frozen=True, forbid_unknown_fields=True):
    hands: Annotated[list[TypedHand], Meta(min_length=1, max_length=8)]


class VidetwolleAnswer(Struct, frozen=True):
    winners: tuple[int, ...]
    strengths: list[tuple[int, int, int]]
    reason: Reason
    dominate: int | None
    challenger: int | None


def ask(question: VidetwolleQuestion) -> VidetwolleAnswer:
    hands = [[read_card(card) for card in hand] for hand in question.hands]
    require_distinct(card for hand in hands for card in hand)
    outcome = encounter(dict(enumerate(hands)))
    strengths = [strength(hand) for hand in hands]
    return VidetwolleAnswer(outcome.winners, strengths, outcome.reason, outcome.dominate, outcome.challenger)
