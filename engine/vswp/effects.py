"""What add-on cards do to one another when a hand is scored."""

from collections.abc import Sequence

from msgspec.structs import replace

from engine.vswp.cards import DeckCard, Role, Trait, Worth
from engine.vswp.scoring import Score, best_score

FLAPS, PANTS = slice(1, 5), slice(5, 6)


def shows(cards: Sequence[DeckCard], trait: Trait) -> bool:
    return any(trait in card.traits for card in cards)


def clue_times(community: Sequence[DeckCard]) -> int:
    if shows(community[FLAPS], Trait.UNO_BLUE):
        return 0
    return 3 if shows(community[PANTS], Trait.ONE_RING) else 1


def notes(five: Sequence[DeckCard], community: Sequence[DeckCard]) -> list[str]:
    """Why some of these cards don't count for what their faces say."""
    clues = " and ".join(card.code for card in five if Trait.CLUE in card.traits)
    changes = {0: "nullified by blue in the Flaps", 3: "tripled by the Ring as the Pants"}
    found = [f"{clues}: {change}"] if clues and (change := changes.get(clue_times(community))) else []
    roles = {card.worth.role for card in five}
    if Role.JOKER in roles and roles & {Role.ACE, Role.SPECIAL}:
        found.append("Beside a Joker, Aces and special cards count 1")
    return found


def scored(
    pit: Sequence[DeckCard],
    community: Sequence[DeckCard],
    *,
    hidden: DeckCard | None = None,
    gargled: bool = False,
    bonus: int = 0,
) -> Score:
    """A hand, scored. `hidden` is the card that lies on the One Ring, once it has been seen."""
    if all(card.regular for card in (*pit, *community)):
        return best_score(pit, community, gargled=gargled, bonus=bonus)

    def in_effect(card: DeckCard) -> DeckCard:
        if hidden and Trait.ONE_RING in card.traits:
            card = replace(hidden, code=card.code)
        if Trait.CLUE in card.traits:
            card = replace(card, worth=Worth(card.worth.role, card.worth.value * clue_times(community)))
        return card

    # The Ring would lose the hand for whoever used it, unless it is the Pants card.
    harmless = [card for card in community[: PANTS.start] if Trait.ONE_RING not in card.traits]
    usable = [in_effect(card) for card in (*harmless, *community[PANTS])]
    privileged = gargled and not shows(community[PANTS], Trait.UNO_WILD)
    return best_score([in_effect(card) for card in pit], usable, gargled=privileged, bonus=bonus)
