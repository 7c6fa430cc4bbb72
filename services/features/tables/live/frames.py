"""The frames of a table's WebSocket, besides commands."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from engine.messages import MAX_INTEGER
from engine.table.viewing import View
from services.features.tables.story import StoryLine
from services.platform.http.openapi import ShownRecord


class Hello(Struct, frozen=True, forbid_unknown_fields=True, tag="hello"):
    """A client's first frame. With no `token` it spectates, and with no `after` it starts from now.

    `hash` is that of record `after`. `chat` and `presence` ask for those frames, and the rest choose
    what is in each `Update`. `renames` asks for an update whenever a name at the table changes.
    """

    token: str | None = None
    after: Annotated[int, Meta(ge=0, le=MAX_INTEGER)] | None = None
    hash: str | None = None
    records: bool = True
    story: bool = False
    details: bool = True
    patches: bool = False
    receipts: bool = False
    chat: bool = False
    presence: bool = False
    renames: bool = False

    def __post_init__(self) -> None:
        if self.hash is not None and self.after is None:
            raise ValueError("`hash` is that of record `after`, which is missing")


class AskForHeartbeat(Struct, frozen=True, forbid_unknown_fields=True, tag="heartbeat"):
    """Asks the server to send a `Heartbeat` at once."""


class Operation(Struct, frozen=True):
    """One step of a JSON Patch (RFC 6902)."""

    op: Literal["add", "remove", "replace"]
    path: str
    value: Any = UNSET


class Update(Struct, frozen=True, tag="update"):
    """New `records`, and the `view` after the last. If `more`, the next page of a backlog follows.

    The hello chooses the other fields. It can turn `records` off, ask for a `patch` in place of the `view`,
    and ask for the records' `story` and signed `receipts`. If `renamed`, names in earlier stories may be
    out of date.
    """

    records: Sequence[ShownRecord] | UnsetType = UNSET
    story: Sequence[StoryLine] | UnsetType = UNSET
    receipts: Sequence[str] | UnsetType = UNSET
    view: View | UnsetType = UNSET
    patch: Sequence[Operation] | UnsetType = UNSET
    more: bool = False
    renamed: bool | UnsetType = UNSET


class Accepted(Struct, frozen=True, tag="accepted"):
    """The answer to a command that was committed, with a receipt for it."""

    id: str
    seq: int
    hash: str


class Presence(Struct, frozen=True, tag="presence"):
    """The ids of the seated players who are `connected`, and how many others are `watching`."""

    connected: Sequence[str]
    watching: int


class Envelope(Struct, frozen=True):
    """The `id` of a malformed command, which the refusal repeats."""

    id: Any = None
