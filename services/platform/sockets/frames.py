"""The frames that every WebSocket may send."""

from msgspec import Struct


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
