"""What a drink does to a score."""

from engine.vswp.messages import Glass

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
