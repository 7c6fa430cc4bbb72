"""Pages of results, and the index members that they are cut from."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from msgspec import Struct

from services.platform.http.gaps import Gap

Item = TypeVar("Item")


class Page(Struct, Generic[Item], frozen=True, omit_defaults=True):
    """One page of a list. `next` is the cursor for the following page, or null on the last.

    If `partial`, some of the service's storage is down, and the page may lack items. `lost` marks the items
    whose records are missing or damaged.
    """

    items: Sequence[Item]
    next: str | None
    partial: bool = False
    lost: tuple[Gap, ...] = ()


def cut(found: list[str], limit: int) -> tuple[list[str], str | None]:
    """Splits `limit + 1` fetched members into a page's members and the next cursor, or None at the end."""
    return found[:limit], found[limit - 1] if len(found) > limit else None


def sortable(number: int) -> str:
    """A number as text that sorts in the same order."""
    return f"{number:016}"
