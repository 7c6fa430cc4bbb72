"""What travels over the WebSockets, besides commands."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from engine.messages import MAX_INTEGER
from engine.table.viewing import View
from engine.tournament.state import Stage
from services.features.chat.chat import Message
from services.features.matchmaking.challenges import Challenge
from services.features.matchmaking.seeks import Seek
from services.features.tables.story import StoryLine

ShownRecord = Annotated[Any, Meta(extra_json_schema={"$ref": "#/components/schemas/Record"})]
"""An `events.record.Record`. Its parts are raw JSON, which msgspec can encode but not describe."""


class Hello(Struct, frozen=True, forbid_unknown_fields=True, tag="hello"):
    """A client's first frame. With no `token` it spectates, and with no `after` it starts from now.

    `hash` is that of record `after`. `chat` and `presence` ask for those frames, and the rest choose
    what is in each `Update`.
    """

    token: str | None = None
    after: Annotated[int, Meta(ge=0, le=MAX_INTEGER)] | None = None
    hash: str | None = None
    records: bool = True
    story: bool = False
    patches: bool = False
    receipts: bool = False
    chat: bool = False
    presence: bool = False

    def __post_init__(self) -> None:
        if self.hash is not None and self.after is None:
            raise ValueError("`hash` is that of record `after`, which is missing")


class Operation(Struct, frozen=True):
    """One step of a JSON Patch (RFC 6902)."""

    op: Literal["add", "remove", "replace"]
    path: str
    value: Any = UNSET


class Update(Struct, frozen=True, tag="update"):
    """New `records`, and the `view` after the last. If `more`, the next page of a backlog follows.

    Only if the hello asked, `records` are left out, a `patch` may stand for the `view`, and there are
    the records' `story` and signed `receipts`.
    """

    records: Sequence[ShownRecord] | UnsetType = UNSET
    story: Sequence[StoryLine] | UnsetType = UNSET
    receipts: Sequence[str] | UnsetType = UNSET
    view: View | UnsetType = UNSET
    patch: Sequence[Operation] | UnsetType = UNSET
    more: bool = False


class Accepted(Struct, frozen=True, tag="accepted"):
    """The answer to a command that was committed, with a receipt for it."""

    id: str
    seq: int
    hash: str


class Refused(Struct, frozen=True, tag="refused"):
    """The answer to a frame that changed nothing. `status` is what HTTP would have answered."""

    id: str | None
    code: str
    detail: str
    status: int


class Heartbeat(Struct, frozen=True, tag="heartbeat"):
    """A sign of life at a quiet table. A client can ask for one with `{"type": "heartbeat"}`."""

    seq: int
    now: int


class Chat(Struct, frozen=True, tag="chat"):
    """Messages to show, and the ids of those to take away. With `reset`, forget all earlier ones first."""

    items: Sequence[Message]
    deleted: Sequence[str]
    reset: bool


class Presence(Struct, frozen=True, tag="presence"):
    """The ids of the seated players who are `connected`, and how many others are `watching`."""

    connected: Sequence[str]
    watching: int


class FeedHello(Struct, frozen=True, forbid_unknown_fields=True, tag="hello"):
    """A client's first frame to its player's feed. It gets no turns or deals of a table that it `shows`."""

    token: str | None = None
    shows: str | None = None


class Turn(Struct, frozen=True):
    """A table that waits for your move. `turn` is its view's `you.turn`."""

    table: str
    name: str
    game: str
    turn: int
    deadline: int | None


class Lock(Struct, frozen=True):
    """A table's `deal_locked` record, by its `seq`, and the table's latest record."""

    seq: int
    head_seq: int
    head_hash: str


class NextDeal(Struct, frozen=True):
    """A table whose next deal may want your entropy. `game_number` and `commitment` are as in its view.

    With a `lock`, the deal waits for your reveal. Otherwise, commit unless you hold that commitment's secret.
    """

    table: str
    game_number: int
    commitment: str | None
    lock: Lock | None


class Entered(Struct, frozen=True):
    """A tournament that you are in, and the `table` at which you are to play its `round`, if any."""

    tournament: str
    name: str
    status: Stage
    round: int
    table: str | None


class Feed(Struct, frozen=True, omit_defaults=True, tag="feed"):
    """All that waits for a player. Each frame replaces the one before.

    If `partial`, some of the service's storage is down, and anything kept there may be missing.
    `hang_ups` counts the player's other sockets that have closed since this one opened.
    """

    now: int
    turns: Sequence[Turn]
    tables: Sequence[str]
    challenges: Sequence[Challenge]
    seek: Seek | None
    tournaments: Sequence[Entered]
    partial: bool = False
    deals: Sequence[NextDeal] = ()
    hang_ups: int = 0


class Envelope(Struct, frozen=True):
    """All that is needed of a malformed command in order to refuse it by name."""

    id: Any = None
