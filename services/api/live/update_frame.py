"""Encodes a table's `Update` frames."""

from collections.abc import Sequence

from engine.table import Table, viewing
from events.log.record import StoredRecord
from services.api.http.json_io import encode
from services.commit.stream_type import StateAt
from services.commit.tables import opened_through


def view_now(after: StateAt[Table], viewer: str | None, now: int) -> viewing.View:
    """A view dated `now`, or at its last record if this node's clock is behind that."""
    return viewing.view(after.state, viewer, after.head.hash, max(now, after.state.at))


class UpdateFrame:
    """One update, spliced for each viewer from parts that are encoded once for them all."""

    __slots__ = ("_opened", "_owners", "_public", "_records", "_table", "_view")

    def __init__(self, records: Sequence[StoredRecord], after: StateAt[Table], now: int) -> None:
        table = self._table = after.state
        self._records = records
        self._opened = opened_through(table)
        self._owners = [stored.owner for stored in records]
        self._public = self._shown_to(None)
        # `you` is a view's last field.
        self._view = encode(view_now(after, None, now))[: -len(b"null}")]

    def audience(self, viewer: str | None) -> str | None:
        """None for anyone who sees no more than a spectator."""
        return viewer if viewer in self._owners or self._table.seat_of(viewer) else None

    def encoded_for(self, viewer: str | None) -> bytes:
        records = self._shown_to(viewer) if viewer in self._owners else self._public
        you = encode(viewing.you(self._table, viewer))
        return b"".join(
            (b'{"type":"update","records":', records, b',"view":', self._view, you, b'},"more":false}')
        )

    def _shown_to(self, viewer: str | None) -> bytes:
        return encode(
            [
                stored.shown_to(viewer, self._opened) if stored.secret else stored.public
                for stored in self._records
            ]
        )
