"""An `Update` frame for each watcher of a table, spliced from parts that are encoded once for them all."""

from collections.abc import Sequence

from engine.table import Table, viewing
from events.record import Kept
from services.api.wire import encode
from services.journal.kind import Folded
from services.journal.tables import opened_through


class News:
    __slots__ = ("_opened", "_owners", "_public", "_records", "_table", "_view")

    def __init__(self, records: Sequence[Kept], folded: Folded[Table], now: int) -> None:
        table = self._table = folded.state
        self._records = records
        self._opened = opened_through(table)
        self._owners = [kept.owner for kept in records]
        self._public = self._shown_to(None)
        # `you` is a view's last field.
        self._view = encode(viewing.view(table, None, folded.head.hash, max(now, table.at)))[: -len(b"null}")]

    def update_for(self, viewer: str | None) -> bytes:
        records = self._shown_to(viewer) if viewer in self._owners else self._public
        you = encode(viewing.you(self._table, viewer))
        return b"".join(
            (b'{"type":"update","records":', records, b',"view":', self._view, you, b'},"more":false}')
        )

    def _shown_to(self, viewer: str | None) -> bytes:
        return encode(
            [kept.shown_to(viewer, self._opened) if kept.secret else kept.public for kept in self._records]
        )
