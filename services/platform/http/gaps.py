"""Lists go on past what is lost, and mark the place."""

from collections.abc import Awaitable, Iterable
from typing import Literal, TypeVar

import structlog
from msgspec import Struct

from events.redis.database import Damaged
from events.store.reader import StreamReader
from services.platform.errors import NotFound

Item = TypeVar("Item")

log = structlog.get_logger()


class Gap(Struct, frozen=True, omit_defaults=True):
    """Something that a list would hold, but whose records are missing or damaged.

    A `refund` means that it isn't known whether the `table` refunded stakes as it closed. A `wallet` is some
    or all of the records of a `player`'s wallet.
    """

    kind: Literal["game", "refund", "wallet", "table", "tournament"]
    at: int | None = None
    """Where it belongs in a list that is ordered by time."""
    table: str | None = None
    game: int | None = None
    """The game's number, in a table's own list of results."""
    tournament: str | None = None
    player: str | None = None


class Losses:
    """Tells a loss from an outage, for the reads of one page."""

    def __init__(self, reader: StreamReader) -> None:
        self._archive = reader.archive
        self._is_confirmed = False

    async def or_gap(self, reading: Awaitable[Item], gap: Gap, *, must_exist: bool = True) -> Item | Gap:
        """The result of a read, or `gap` if its records are lost. Without `must_exist`, `NotFound` raises."""
        try:
            return await reading
        except NotFound as error:
            if not must_exist:
                raise
            await self.confirm(str(error))
        except Damaged as error:
            await self.confirm(str(error))
        return gap

    async def confirm(self, reason: str) -> None:
        """Logs the page's first loss. Raises if the archive isn't mounted, since then nothing is lost."""
        if not self._is_confirmed:
            await self._archive.require_same()
        if not self._is_confirmed:  # another read may have finished during that wait
            self._is_confirmed = True
            log.error("records_lost", error=reason)


def separate(found: Iterable[Item | Gap | None]) -> tuple[list[Item], tuple[Gap, ...]]:
    """The items and the gaps, each in their order."""
    present = [one for one in found if one is not None]
    items = [one for one in present if not isinstance(one, Gap)]
    return items, tuple(one for one in present if isinstance(one, Gap))
