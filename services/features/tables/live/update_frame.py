"""Encodes a table's `Update` frames."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.table import Table, viewing
from engine.table.events import GameSettled
from events.log.receipt import SigningKey
from events.log.record import StoredRecord
from services.features.tables.live import patches
from services.features.tables.live.commentary import Commentary
from services.platform.commit.committer import Advance
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import opened_through
from services.platform.http.json_io import encode


class Wants(NamedTuple):
    """What a socket's hello asked for."""

    records: bool = True
    story: bool = False
    patches: bool = False
    receipts: bool = False


def view_now(after: StateAt[Table], viewer: str | None, now: int) -> viewing.View:
    """A view dated `now`, or at its last record if this node's clock is behind that."""
    return viewing.view(after.state, viewer, after.head.hash, max(now, after.state.at))


def receipts_for(table_id: str, records: Sequence[StoredRecord], key: SigningKey | None) -> list[str]:
    """One for each game that these records settle."""
    return [
        key.sign(table_id, one.public.head) for one in records if key and one.public.type == GameSettled.TYPE
    ]


class Views:
    """A table's views at one record: the spectators', and each player's `you` once it is needed."""

    __slots__ = ("_yous", "public", "table")

    def __init__(self, table: StateAt[Table], now: int) -> None:
        self.table, self.public = table, view_now(table, None, now)
        self._yous: dict[str | None, viewing.You | None] = {None: None}

    def you(self, viewer: str | None) -> viewing.You | None:
        if viewer not in self._yous:
            self._yous[viewer] = viewing.you(self.table.state, viewer)
        return self._yous[viewer]


class UpdateFrame:
    """One update, spliced for each viewer from parts that are made once for them all, when first wanted."""

    __slots__ = (
        "_advances", "_before", "_commentary", "_frames", "_key", "_owners", "_patch", "_public_records",
        "_receipts", "_records", "_view", "views",
    )  # fmt: skip

    def __init__(
        self,
        before: StateAt[Table] | Views,
        advances: Sequence[Advance[Table]],
        now: int,
        key: SigningKey | None,
    ) -> None:
        self.views = Views(advances[-1].after, now)
        self._before, self._advances, self._key = before, advances, key
        self._records = [stored for advance in advances for stored in advance.records]
        self._owners = [stored.owner for stored in self._records]
        self._frames: dict[tuple[str | None, Wants], bytes] = {}
        self._commentary: Commentary | None = None
        self._public_records = self._patch = self._view = b""
        self._receipts: bytes | None = None

    def encoded_for(self, viewer: str | None, wants: Wants) -> bytes:
        """The frame. All spectators with the same wants share one."""
        if viewer is not None:
            is_seated = self._earlier().seat_of(viewer) or self.views.table.state.seat_of(viewer)
            viewer = viewer if is_seated or viewer in self._owners else None
        if (frame := self._frames.get((viewer, wants))) is None:
            frame = self._frames[viewer, wants] = self._spliced(viewer, wants)
        return frame

    def _spliced(self, viewer: str | None, wants: Wants) -> bytes:
        parts = [b'{"type":"update",']
        if wants.records:
            parts += b'"records":', self._records_for(viewer), b","
        if wants.story:
            self._commentary = self._commentary or Commentary(self._advances)
            parts += b'"story":', self._commentary.encoded_for(viewer), b","
        if wants.receipts:
            parts.append(self._receipts_field() if self._receipts is None else self._receipts)
        if wants.patches:
            parts += b'"patch":[', self._patch_for(viewer), b'],"more":false}'
        else:
            self._view = self._view or encode(self.views.public)[: -len(b"null}")]  # `you` is its last field
            parts += b'"view":', self._view, encode(self.views.you(viewer)), b'},"more":false}'
        return b"".join(parts)

    def _earlier(self) -> Table:
        return (self._before.table if isinstance(self._before, Views) else self._before).state

    def _records_for(self, viewer: str | None) -> bytes:
        if viewer in self._owners:
            return self._shown_to(viewer)
        self._public_records = self._public_records or self._shown_to(None)
        return self._public_records

    def _shown_to(self, viewer: str | None) -> bytes:
        opened = opened_through(self.views.table.state)
        return encode([one.shown_to(viewer, opened) if one.secret else one.public for one in self._records])

    def _receipts_field(self) -> bytes:
        signed = receipts_for(self.views.table.state.id, self._records, self._key)
        self._receipts = b'"receipts":%b,' % encode(signed) if signed else b""
        return self._receipts

    def _patch_for(self, viewer: str | None) -> bytes:
        if not isinstance(self._before, Views):
            self._before = Views(self._before, self.views.public.now)
        was, now = self._before, self.views
        if not self._patch:
            operations = patches.of_part(was.public, now.public)
            if was.public.now == now.public.now:  # a socket may have been given its view at any other time
                operations.append(patches.replacing(b"/now", b"%d" % now.public.now))
            self._patch = b",".join(operations)
        own = patches.of_part(was.you(viewer), now.you(viewer), b"/you")
        return b",".join([self._patch, *own]) if own else self._patch
