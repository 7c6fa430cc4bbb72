"""What travels over a table's WebSocket, besides commands."""

from collections.abc import Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct

from engine.messages import MAX_INTEGER
from engine.table.viewing import View

ShownRecord = Annotated[Any, Meta(extra_json_schema={"$ref": "#/components/schemas/Record"})]
"""An `events.record.Record`. Its parts are raw JSON, which msgspec can encode but not describe."""


class Hello(Struct, frozen=True, forbid_unknown_fields=True, tag="hello"):
    """With no `token`, a spectator. With no `after`, from now. `hash` is that of record `after`."""

    token: str | None = None
    after: Annotated[int, Meta(ge=0, le=MAX_INTEGER)] | None = None
    hash: str | None = None

    def __post_init__(self) -> None:
        if self.hash is not None and self.after is None:
            raise ValueError("`hash` is that of record `after`, which is missing")


class Update(Struct, frozen=True, tag="update"):
    """`view` is the table after the last of `records`. If `more`, the next page of a backlog follows."""

    records: Sequence[ShownRecord]
    view: View
    more: bool = False


class Accepted(Struct, frozen=True, tag="accepted"):
    id: str
    seq: int
    hash: str


class Refused(Struct, frozen=True, tag="refused"):
    """`status` is what HTTP would have answered."""

    id: str | None
    code: str
    detail: str
    status: int


class Heartbeat(Struct, frozen=True, tag="heartbeat"):
    seq: int
    now: int


class Envelope(Struct, frozen=True):
    """All that is needed of a malformed command in order to refuse it by name."""

    id: Any = None
