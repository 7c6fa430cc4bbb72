"""Encodes a table's `Update` frames."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import UNSET, Raw
from msgspec.structs import replace

from engine.table import Table, viewing
from engine.table.events import GameSettled
from engine.table.labels import Labels
from events.log.receipt import SigningKey
from events.log.record import StoredRecord
from services.features.tables.live import patches
from services.features.tables.live.commentary import Commentary
from services.features.tables.live.frames import Update
from services.features.tables.views import view_at
from services.platform.commit.cache import Advance
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import opened_through
from services.platform.http.json_io import encode


class Wants(NamedTuple):
    """What a socket's hello asked for."""

    records: bool = True
    story: bool = False
    patches: bool = False
    receipts: bool = False


def receipts_for(table_id: str, records: Sequence[StoredRecord], key: SigningKey | None) -> list[str]:
    """Signs a receipt for each game that these records settle."""
    return [
        key.sign(table_id, one.public.head) for one in records if key and one.public.type == GameSettled.TYPE
    ]


class Views:
    """A table's views at one record: the spectators', and each player's `you`. Each is made on first use."""

    __slots__ = ("_now", "_public", "_yous", "people", "table")

    def __init__(self, table: StateAt[Table], now: int, people: Labels) -> None:
        self.table, self._now, self.people = table, now, people
        self._public: viewing.View | None = None
        self._yous: dict[str | None, viewing.You | None] = {None: None}

    def public(self) -> viewing.View:
        self._public = self._public or view_at(self.table, None, self._now, self.people)
        return self._public

    def you(self, viewer: str | None) -> viewing.You | None:
        if viewer not in self._yous:
            self._yous[viewer] = viewing.you(self.table.state, viewer)
        return self._yous[viewer]

    def is_barred(self, viewer: str | None) -> bool:
        return viewing.is_barred(self.table.state, viewer)


class UpdateFrame:
    """One update to a table. The parts that all its viewers share are encoded once, on first use."""

    __slots__ = (
        "_advances", "_commentary", "_frames", "_key", "_owners", "_public_records", "_receipts", "_records",
        "_shared_view", "after", "before", "public_patch",
    )  # fmt: skip

    def __init__(
        self,
        before: Views,
        advances: Sequence[Advance[Table]],
        now: int,
        key: SigningKey | None,
        people: Labels,
    ) -> None:
        self.before, self.after = before, Views(advances[-1].after, now, people)
        self.public_patch = b""
        self._advances, self._key = advances, key
        self._records = [stored for advance in advances for stored in advance.records]
        self._owners = [stored.owner for stored in self._records]
        self._frames: dict[tuple[str | None, Wants], bytes] = {}
        self._commentary: Commentary | None = None
        self._public_records: Raw | None = None
        self._shared_view: viewing.View | None = None
        self._receipts: list[str] | None = None

    def encoded_for(self, viewer: str | None, wants: Wants) -> bytes:
        """The frame for one viewer. All spectators with the same `wants` share one."""
        if viewer is not None and not (self.after.you(viewer) or self._differs_from_a_spectator(viewer)):
            viewer = None
        if (frame := self._frames.get((viewer, wants))) is None:
            frame = self._frames[viewer, wants] = encode(
                Update(
                    records=self._records_for(viewer) if wants.records else UNSET,
                    story=self._story_for(viewer) if wants.story else UNSET,
                    receipts=(wants.receipts and self._signed_receipts()) or UNSET,
                    view=UNSET if wants.patches else self._view_for(viewer),
                    patch=self._patch_for(viewer) if wants.patches else UNSET,
                )
            )
        return frame

    def _differs_from_a_spectator(self, viewer: str) -> bool:
        """True if a viewer with no seat has just left one, owns one of the records, or is or was barred."""
        was, now = self.before.table.state, self.after.table.state
        return (
            bool(was.seat_of(viewer))
            or viewer in self._owners
            or viewer in was.barred
            or viewer in now.barred
        )

    # `Any` below stands for `Raw` JSON, which msgspec copies into the frame as it is.

    def _records_for(self, viewer: str | None) -> Any:
        if viewer in self._owners:
            return self._shown_to(viewer)
        self._public_records = self._public_records or self._shown_to(None)
        return self._public_records

    def _shown_to(self, viewer: str | None) -> Raw:
        opened = opened_through(self.after.table.state)
        return Raw(
            encode([one.shown_to(viewer, opened) if one.secret else one.public for one in self._records])
        )

    def _story_for(self, viewer: str | None) -> Any:
        self._commentary = self._commentary or Commentary(self._advances, self.after.people)
        return Raw(self._commentary.encoded_for(viewer))

    def _signed_receipts(self) -> list[str]:
        if self._receipts is None:
            self._receipts = receipts_for(self.after.table.state.id, self._records, self._key)
        return self._receipts

    def _view_for(self, viewer: str | None) -> viewing.View:
        if not self._shared_view:
            public = self.after.public()
            self._shared_view = replace(
                public,
                options=Raw(encode(public.options)),
                seats=Raw(encode(public.seats)),
                state=Raw(encode(public.state)),
                last_result=Raw(encode(public.last_result)),
            )
        return replace(self._shared_view, you=self.after.you(viewer), barred=self.after.is_barred(viewer))

    def _patch_for(self, viewer: str | None) -> Any:
        if not self.public_patch:
            was, now = self.before.public(), self.after.public()
            operations = patches.of_part(was, now)
            if was.now == now.now:  # always patch `now`, since a socket's last view may have had another time
                operations.append(patches.replacing(b"/now", b"%d" % now.now))
            self.public_patch = b",".join(operations)
        own = patches.of_part(self.before.you(viewer), self.after.you(viewer), b"/you")
        if (is_barred := self.after.is_barred(viewer)) != self.before.is_barred(viewer):
            own.append(patches.replacing(b"/barred", encode(is_barred)))
        return Raw(b"[%b]" % b",".join([self.public_patch, *own]))
