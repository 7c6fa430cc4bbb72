"""Times as people give them: milliseconds since the epoch, or ISO 8601."""

import re
from datetime import UTC, datetime, timedelta

from engine.messages import MAX_INTEGER

_EPOCH = datetime.fromtimestamp(0, UTC)
_MS = timedelta(milliseconds=1)
_PLAINLY_SECONDS = re.compile(r"[1-9]\d{9}(\.\d+)?", re.ASCII)  # as seconds, 2001 to 2286; as ms, 1970
_BASIC_DATE = re.compile(r"20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])", re.ASCII)
_MILLISECONDS = re.compile(r"\+?(\d{1,32})(\.0+)?", re.ASCII)
# In a URL, the + of a time zone arrives as a space.
_LOST_PLUS = re.compile(r"(?<=:\d\d) (?=\d\d(:?\d\d)?$)|(?<=\.\d{3}) |(?<=\.\d{6}) ")


def parse(text: str) -> int:
    """Milliseconds since the epoch. A time with no zone is in UTC. Raises `ValueError`, in plain words."""
    text = text.strip()
    if _PLAINLY_SECONDS.fullmatch(text):
        raise ValueError(f"{text} looks like seconds; give milliseconds, as in {round(float(text) * 1000)}")
    number = None if _BASIC_DATE.fullmatch(text) else _MILLISECONDS.fullmatch(text)
    if number and int(number[1]) <= MAX_INTEGER:
        return int(number[1])
    try:
        moment = datetime.fromisoformat(_LOST_PLUS.sub("+", text))
    except ValueError:
        raise ValueError(
            "give milliseconds since the epoch, or a date or time such as 2026-12-22T18:30Z"
        ) from None
    return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _MS)


def in_words(at: int) -> str:
    """A time for people to read, such as "3 January 2027, 18:30 UTC"."""
    moment = _EPOCH + at * _MS
    return f"{moment.day} {moment:%B %Y, %H:%M} UTC"


def iso(at: int) -> str:
    return (_EPOCH + at * _MS).isoformat(timespec="milliseconds").replace("+00:00", "Z")
