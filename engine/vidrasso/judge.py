"""Decides a trick that somebody typed in."""

from typing import Annotated

from msgspec import Meta, Struct

from engine.game import TypedCard, require_distinct
from engine.vidrasso.cards import Rank, TypedSuit, points, read_card, read_suit
from engine.vidrasso.tricks import Trumps, Why, winner


class VidrassoQuestion(Struct, frozen=True, forbid_unknown_fields=True):
    trump_suit: TypedSuit
    trump_rank: Rank
    trick: Annotated[
        list[TypedCard], Meta(min_length=2, max_length=2, description="The card led comes first")
    ]


class VidrassoAnswer(Struct, frozen=True):
    winners: tuple[int, ...]
    reason: Why
    points: int


def ask(question: VidrassoQuestion) -> VidrassoAnswer:
    trumps = Trumps(read_suit(question.trump_suit), question.trump_rank)
    led, followed = trick = [read_card(card) for card in question.trick]
    require_distinct(trick)
    place, reason = winner(led, followed, trumps)
    return VidrassoAnswer((place,), reason, points(trick))
