"""Scores hands that somebody typed in."""

from typing import Annotated

from msgspec import Meta, Struct

from engine.game import TypedCard, require_distinct
from engine.messages import Malformed
from engine.vswp.add_ons import AddOn, deck_with
from engine.vswp.cards import Trait, card_reader
from engine.vswp.combos import Combo
from engine.vswp.effects import scored, shows
from engine.vswp.scoring import HAND_SIZE, PIT_SIZE, Score

TypedHand = Annotated[list[TypedCard], Meta(min_length=PIT_SIZE, max_length=HAND_SIZE)]


class VswpQuestion(Struct, frozen=True, forbid_unknown_fields=True):
    """Hands of five cards each, or Pit pairs with the six community cards."""

    hands: Annotated[list[TypedHand], Meta(min_length=1, max_length=10)]
    community: Annotated[list[TypedCard], Meta(min_length=6, max_length=6)] | None = None
    add_ons: Annotated[tuple[AddOn, ...], Meta(max_length=12)] = ()

    def __post_init__(self) -> None:
        deck_with(True, self.add_ons)  # raises if the decks can't be played together


class VswpAnswer(Struct, frozen=True):
    winners: list[int]
    scores: list[int]
    combos: list[Combo | None]
    explanations: list[Score]


def ask(question: VswpQuestion) -> VswpAnswer:
    read = card_reader(deck_with(True, question.add_ons))
    community = [read(card) for card in question.community or ()]
    hands = [[read(card) for card in hand] for hand in question.hands]
    if any(len(hand) != (PIT_SIZE if community else HAND_SIZE) for hand in hands):
        raise Malformed("invalid_request", "Give five cards a hand, or two a hand and six `community` cards.")
    # Hands of five may share cards, as they do when they share a community.
    for dealt in [[card for cards in (community, *hands) for card in cards]] if community else hands:
        require_distinct(card.code for card in dealt)
    scores = [scored(hand, community) for hand in hands]
    points = [score.points for score in scores]
    standings = [
        (not shows(hand, Trait.ONE_RING), score.points) for hand, score in zip(hands, scores, strict=True)
    ]
    winners = [place for place, standing in enumerate(standings) if standing == max(standings)]
    return VswpAnswer(winners, points, [score.combo for score in scores], scores)
