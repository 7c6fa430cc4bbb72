"""What a drink does to a score."""

from msgspec.structs import replace

from engine.game import Preference, Query
from engine.vswp.messages import Drink, Glass

_BONUS = 15
_MINUTES_A_DAY = 24 * 60
_TUESDAY = 5  # days after a Thursday, which the epoch was
_TOPSY_TURVY = range(19 * 60 + 38, 20 * 60 + 7)


def is_topsy_turvy(now: int, utc_offset_minutes: int) -> bool:
    """Whether it is a Tuesday, from 19:38 until just before 20:07, table time."""
    day, minute = divmod(now // 60_000 + utc_offset_minutes, _MINUTES_A_DAY)
    return day % 7 == _TUESDAY and minute in _TOPSY_TURVY


def bonus(glass: Glass | None, players: int, topsy_turvy: bool) -> int:
    match glass:
        case Glass(kind="whiskey"):
            points = _BONUS
        case Glass(kind="froofy", garnishes=garnishes) if garnishes > players:
            points = -_BONUS
        case _:
            points = 0
    return -points if topsy_turvy else points


def review(seat: int, drink: Preference, naming_the_seat: bool = False) -> Query | None:
    if not isinstance(drink, Drink) or drink.kind == "none":
        return None
    what = f'"{drink.name}"' if drink.name else f"the {drink.kind} drink"
    text = f"Does {what}{f' at seat {seat}' if naming_the_seat else ''} count as whiskey?"
    return Query(Drink.TYPE, seat, text, default=int(drink.kind == "whiskey"), most=1)


def amend(drink: Drink, is_whiskey: int) -> Drink:
    """A drink as the Dealer has ruled it. What isn't whiskey after all may still be froofy."""
    return replace(drink, kind="whiskey" if is_whiskey else "froofy")
