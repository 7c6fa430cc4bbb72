"""The Bet Multipliers, which may follow which, and how they are called aloud."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine import unicode
from engine.vswp.cards import DeckCard, Trait


class Multiplier(NamedTuple):
    times: int
    followed_by: tuple[str, ...] = ()


FIRST = "spin"
GARGLE = "gargle"

GRAPH = {
    "spin": Multiplier(2, ("alpha", "beta")),
    "alpha": Multiplier(3, ("double_indemnity", "splish")),
    "beta": Multiplier(4, ("trimp", "alphonse")),
    "double_indemnity": Multiplier(5, ("splish", "accidental_death")),
    "trimp": Multiplier(6, ("splish", "twist")),
    "splish": Multiplier(7, ("splash",)),
    "alphonse": Multiplier(8, ("jealous_lover", "twist")),
    "splash": Multiplier(11, ("flip", "jimmy")),
    "jealous_lover": Multiplier(12, ("accidental_death",)),
    "twist": Multiplier(13, ("flip",)),
    "accidental_death": Multiplier(15, ("meat_pie",)),
    "flip": Multiplier(16, ("jimmy", "gargle")),
    "meat_pie": Multiplier(17),
    "jimmy": Multiplier(18),
    "gargle": Multiplier(20),
}


def times(name: str | None) -> int:
    return GRAPH[name].times if name else 1


def following(current: str | None, community: Sequence[DeckCard]) -> tuple[str, ...]:
    """What may be called next, with these cards on the table."""
    match current:
        case None:
            return (FIRST,)
        case "jealous_lover" if any(Trait.ELDER_DRAGON in card.traits for card in community):
            return ()
        case "accidental_death" if not any(Trait.WOMAN in card.traits for card in community):
            return ()
        case "flip" if sum(card.regular for card in community) >= 3:
            return tuple(name for name in GRAPH[current].followed_by if name != GARGLE)
    return GRAPH[current].followed_by


def named(typed: str) -> str | None:
    return next((name for name in GRAPH if _plain(name) == _plain(typed)), None)


def heard(spoken: str, available: Iterable[str]) -> str | None:
    """The multiplier that spoken words name: the only available one that starts so, if over half was said."""
    said = _plain(spoken)
    begun = [name for name in available if _plain(name).startswith(said)]
    return begun[0] if len(begun) == 1 and 2 * len(said) > len(_plain(begun[0])) else None


def unpunctuated(text: str) -> str:
    """Only the letters and digits."""
    return "".join(character for character in text if unicode.category(character)[0] in "LN")


def _plain(text: str) -> str:
    return "".join(text.replace("_", "").split()).casefold()
