"""The frames of a player's own WebSocket."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from engine.tournament.state import Stage
from services.features.matchmaking.challenges import Challenge
from services.features.matchmaking.seek_store import Seek


class FeedHello(Struct, frozen=True, forbid_unknown_fields=True, tag="hello"):
    """A client's first frame to its feed, which then omits the turns and deals of the table in `shows`."""

    token: str | None = None
    shows: str | None = None


class Turn(Struct, frozen=True):
    """A table that waits for your move. `turn` is its view's `you.turn`."""

    table: str
    name: str
    game: str
    turn: int
    deadline: int | None


class OpenRematch(Struct, frozen=True):
    """A table where you sit out after a game, and another person is ready for another."""

    table: str
    name: str


class OpenQuestion(Struct, frozen=True):
    """A table that wants your `ruling` as its Dealer, or your `agreement` to a proposal or a pause."""

    table: str
    name: str
    wants: Literal["ruling", "agreement"]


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
    `hang_ups` counts the player's other sockets that have closed since this one opened. `unread` counts
    their unread notices.
    """

    now: int
    turns: Sequence[Turn]
    tables: Sequence[str]
    challenges: Sequence[Challenge]
    seek: Seek | None
    tournaments: Sequence[Entered]
    rematches: Sequence[OpenRematch]
    questions: Sequence[OpenQuestion]
    balance: int
    unread: int
    partial: bool = False
    deals: Sequence[NextDeal] = ()
    hang_ups: int = 0
