"""Add-on decks, as data: what a card may be, the five presets, and the General Deck that they make."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from engine import unicode
from engine.messages import Refusal
from engine.names import allows_flags, name_key, tidy_name
from engine.vswp.cards import REGULAR, WITH_JOKERS, Deck, DeckCard, Role, Trait, Worth, regular_code

MOST_CARDS = 120
"""The most home-made cards at one table. They are in every game's snapshot, and in every view."""

_Label = Annotated[str, Meta(min_length=1, max_length=40)]
_SUITS = {name: name[0] for name in ("clubs", "diamonds", "hearts", "spades")}


class AddOnCard(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A card with exactly one of `rank`, `multiplies` and `special`, which is a value with no rank."""

    name: _Label
    rank: Annotated[int, Meta(ge=0, le=100)] | None = None
    multiplies: Annotated[int, Meta(ge=1, le=20)] | None = None
    special: Annotated[int, Meta(ge=0, le=100)] | None = None
    suit: _Label | None = None
    traits: Annotated[tuple[Trait, ...], Meta(max_length=len(Trait))] = ()


Preset = Literal["uno", "clue", "happy_families", "elder_dragons", "one_ring"]
AddOn = Preset | Annotated[tuple[AddOnCard, ...], Meta(min_length=1, max_length=MOST_CARDS)]


def _uno() -> Iterator[AddOnCard]:
    for colour in ("Red", "Yellow", "Green", "Blue"):
        traits = (Trait.UNO_BLUE,) if colour == "Blue" else ()
        yield from (AddOnCard(f"{colour} {n}", rank=n, suit=colour, traits=traits) for n in range(10))
    yield from (AddOnCard(f"Wild {letter}", special=0, traits=(Trait.UNO_WILD,)) for letter in "ABCD")


def _clue() -> Iterator[AddOnCard]:
    for name in ("Scarlet", "White", "Peacock"):
        yield AddOnCard(f"Suspect {name}", special=6, traits=(Trait.CLUE, Trait.WOMAN))
    for name in ("Mustard", "Green", "Plum"):
        yield AddOnCard(f"Suspect {name}", special=6, traits=(Trait.CLUE,))


def _happy_families() -> Iterator[AddOnCard]:
    for family in ("Baker", "Brewer", "Smith", "Weaver"):
        yield AddOnCard(f"{family} Husband", multiplies=4)
        yield AddOnCard(f"{family} Wife", multiplies=3, traits=(Trait.WOMAN,))
        yield AddOnCard(f"{family} Son", multiplies=2)
        yield AddOnCard(f"{family} Daughter", multiplies=2, traits=(Trait.WOMAN,))


PRESETS: dict[Preset, tuple[AddOnCard, ...]] = {
    "uno": tuple(_uno()),
    "clue": tuple(_clue()),
    "happy_families": tuple(_happy_families()),
    "elder_dragons": tuple(
        AddOnCard(f"{element} Dragon", special=7, traits=(Trait.ELDER_DRAGON,))
        for element in ("Ash", "Frost", "Storm", "Stone", "Tide")
    ),
    "one_ring": (AddOnCard("The One Ring", special=0, traits=(Trait.ONE_RING,)),),
}


class _GeneralDeck(dict[str, DeckCard]):
    def __missing__(self, code: str) -> DeckCard:
        """Finds a card by a code from an older log, whose Unicode version normalized the name differently."""
        with unicode.using(unicode.VERSIONS[-1]):
            composed = {unicode.normalize("NFC", card.code): card for card in self.values()}
            return replace(composed[unicode.normalize("NFC", code)], code=code)


def deck_with(jokers: bool, add_ons: tuple[AddOn, ...]) -> Deck:
    """The General Deck. Raises ValueError, naming the card and the cause, if these can't go together."""
    return _deck_with(jokers, add_ons, (unicode.version_in_use(), allows_flags()))


@lru_cache(maxsize=256)
def _deck_with(jokers: bool, add_ons: tuple[AddOn, ...], _rules_for_names: tuple[int, bool]) -> Deck:
    home_made = sum(len(add_on) for add_on in add_ons if not isinstance(add_on, str))
    if home_made > MOST_CARDS:
        raise ValueError(f"home-made decks may have {MOST_CARDS} cards in all, and these have {home_made}")
    added = [card for one in add_ons for card in (PRESETS[one] if isinstance(one, str) else one)]
    return _GeneralDeck(WITH_JOKERS if jokers else REGULAR, **{card.code: card for card in playable(added)})


def playable(added: Sequence[AddOnCard]) -> list[DeckCard]:
    cards, names = [_card(card) for card in added], set()
    for card in cards:
        if (key := name_key(card.code)) in names:
            raise ValueError(f'there are two cards named "{card.code}"')
        names.add(key)
    if len(rings := with_trait(cards, Trait.ONE_RING)) > 1:
        raise ValueError(f'there can be only one Ring, not both "{rings[0].code}" and "{rings[1].code}"')
    return cards


def with_trait(cards: Iterable[DeckCard], trait: Trait) -> list[DeckCard]:
    return [card for card in cards if trait in card.traits]


def _card(card: AddOnCard) -> DeckCard:
    try:
        name, suit = tidy_name(card.name), card.suit and name_key(tidy_name(card.suit))
    except Refusal as refusal:
        raise ValueError(f"the card {card.name!r} can't be named or suited so: {refusal}") from None
    if regular_code(name):
        raise ValueError(f'the card "{name}" would redefine a regular card')
    ways = ((Role.RANK, card.rank), (Role.MULTIPLIER, card.multiplies), (Role.SPECIAL, card.special))
    worths = [Worth(role, value) for role, value in ways if value is not None]
    if len(worths) != 1:
        raise ValueError(f'the card "{name}" must have exactly one of rank, multiplies and special')
    return DeckCard(name, worths[0], _SUITS.get(suit or "", suit), frozenset(card.traits), regular=False)
