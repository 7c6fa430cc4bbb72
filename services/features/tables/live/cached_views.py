"""A table's views at one record, and the patches that lead to them from those at an earlier one."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from engine.table import Table, ordinary_play, viewing
from engine.table.labels import Labels
from services.features.tables.live import patches
from services.features.tables.views import view_at
from services.platform.commit.stream_type import StateAt
from services.platform.http.json_io import encode

_YOU_PATHS = [f"/you/{field}".encode() for field in ordinary_play.YOU_FIELDS]
_POSITION = b",".join(map(patches.replacing, (b"/seq", b"/hash", b"/now"), (b"%d", b'"%b"', b"%d")))


class Views:
    """The spectators' view, and each player's `you`. Each is made on first use.

    Across ordinary play, a patch is made from only the fields that can change, and no whole view is needed.
    """

    __slots__ = ("_in_play", "_now", "_public", "_yous", "people", "table")

    def __init__(self, table: StateAt[Table], now: int, people: Labels) -> None:
        self.table, self._now, self.people = table, now, people
        self._public: viewing.View | None = None
        self._yous: dict[str | None, viewing.You | None] = {None: None}
        self._in_play: dict[int | None, Sequence[Any]] = {}
        """The fields that ordinary play changes: each seat's own, and the public ones under None."""

    def public(self) -> viewing.View:
        self._public = self._public or view_at(self.table, None, self._now, self.people)
        return self._public

    def you(self, viewer: str | None) -> viewing.You | None:
        if viewer not in self._yous:
            self._yous[viewer] = viewing.you(self.table.state, viewer)
        return self._yous[viewer]

    def is_barred(self, viewer: str | None) -> bool:
        return viewing.is_barred(self.table.state, viewer)

    def public_patch(self, before: "Views", is_ordinary: bool) -> list[bytes]:
        """It always sets `now`, since a socket's last view may have had another time."""
        if is_ordinary:
            table, head = self.table.state, self.table.head
            position = _POSITION % (head.seq, head.hash.encode(), max(self._now, table.at))
            paths = _public_paths(len(table.seats))
            return [position, *patches.of_values(paths, before._fields(None), self._fields(None))]
        was, now = before.public(), self.public()
        operations = patches.of_part(was, now)
        if was.now == now.now:
            operations.append(patches.replacing(b"/now", b"%d" % now.now))
        return operations

    def own_patch(self, before: "Views", viewer: str | None) -> list[bytes]:
        operations = patches.of_part(before.you(viewer), self.you(viewer), b"/you")
        if (is_barred := self.is_barred(viewer)) != before.is_barred(viewer):
            operations.append(patches.replacing(b"/barred", encode(is_barred)))
        return operations

    def ordinary_own_patch(self, before: "Views", seat: int) -> list[bytes]:
        return patches.of_values(_YOU_PATHS, before._fields(seat), self._fields(seat))

    def _fields(self, seat: int | None) -> Sequence[Any]:
        if (fields := self._in_play.get(seat)) is None:
            table = self.table.state
            fields = ordinary_play.public(table) if seat is None else ordinary_play.private(table, seat)
            self._in_play[seat] = fields
        return fields


@cache
def _public_paths(seats: int) -> list[bytes]:
    of_seats = (f"seats/{place}/{field}" for place in range(seats) for field in ordinary_play.SEAT_FIELDS)
    return [f"/{path}".encode() for path in (*ordinary_play.VIEW_FIELDS, *of_seats)]
