"""Encodes a table's `Update` frames."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import UNSET, Raw
from msgspec.structs import replace

from engine.table import Table, ordinary_play, viewing
from engine.table.events import GameSettled
from engine.table.labels import Labels
from engine.table.values import Seat
from events.log.receipt import SigningKey
from events.log.record import StoredRecord
from services.features.tables.live.cached_views import Views
from services.features.tables.live.commentary import Commentary
from services.features.tables.live.frames import Update
from services.platform.commit.cache import Advance
from services.platform.commit.tables import opened_through
from services.platform.http.json_io import encode


class Wants(NamedTuple):
    """What a socket's hello asked for."""

    records: bool = True
    story: bool = False
    details: bool = True
    patches: bool = False
    receipts: bool = False


def receipts_for(table_id: str, records: Sequence[StoredRecord], key: SigningKey | None) -> list[str]:
    """Signs a receipt for each game that these records settle."""
    return [
        key.sign(table_id, one.public.head) for one in records if key and one.public.type == GameSettled.TYPE
    ]


class UpdateFrame:
    """One update to a table. The parts that all its viewers share are encoded once, on first use."""

    __slots__ = (
        "_advances", "_commentaries", "_frames", "_is_ordinary", "_key", "_owners", "_public_records",
        "_receipts", "_records", "_shared_view", "after", "before", "public_patch",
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
        self._records: list[StoredRecord] = []
        self._is_ordinary = people is before.people
        for advance in advances:
            self._records += advance.records
            self._is_ordinary &= ordinary_play.covers(before.table.state, advance.events)
        self._owners = [stored.owner for stored in self._records]
        self._frames: dict[tuple[str | None, Wants], bytes] = {}
        self._commentaries: dict[bool, Commentary] = {}
        self._public_records: Raw | None = None
        self._shared_view: viewing.View | None = None
        self._receipts: list[str] | None = None

    def encoded_for(self, viewer: str | None, wants: Wants) -> bytes:
        """The frame for one viewer. All spectators with the same `wants` share one."""
        seat = self.after.table.state.seat_of(viewer)
        if not (seat or (viewer and self._differs_from_a_spectator(viewer))):
            viewer = None
        if (frame := self._frames.get((viewer, wants))) is None:
            frame = self._frames[viewer, wants] = self._encoded(viewer, seat, wants)
        return frame

    def _encoded(self, viewer: str | None, seat: Seat | None, wants: Wants) -> bytes:
        records, story, details, patches, receipts = wants
        return encode(
            Update(
                self._records_for(viewer) if records else UNSET,
                self._story_for(viewer, details) if story else UNSET,
                (receipts and not self._is_ordinary and self._signed_receipts()) or UNSET,
                UNSET if patches else self._view_for(viewer),
                self._patch_for(viewer, seat) if patches else UNSET,
            )
        )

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

    def _story_for(self, viewer: str | None, details: bool) -> Any:
        if (commentary := self._commentaries.get(details)) is None:
            commentary = self._commentaries[details] = Commentary(self._advances, self.after.people, details)
        return commentary.encoded_for(viewer)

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

    def _patch_for(self, viewer: str | None, seat: Seat | None) -> Any:
        before, after = self.before, self.after
        if not self.public_patch:
            self.public_patch = b",".join(after.public_patch(before, self._is_ordinary))
        if self._is_ordinary:
            own = after.ordinary_own_patch(before, seat.seat) if seat else []
        else:
            own = after.own_patch(before, viewer)
        return Raw(b"[%b]" % b",".join([self.public_patch, *own]))
