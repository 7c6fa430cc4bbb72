"""The record of what the operator and moderators have done. It is backed up, and can be erased.

An act is kept in the first shard that is up, in a sorted set `acts`. A member is the act's JSON, which
begins with its id, and ids sort by time. Acts name players only by id, but a reason may say anything.
"""

from collections.abc import AsyncIterator
from hashlib import sha256
from itertools import chain
from time import time_ns
from typing import NamedTuple

from msgspec import Struct, json
from msgspec.structs import replace

from engine.messages import OPERATOR
from events.redis import scripts
from events.redis.keys import SHARDS, Shard
from events.store.omissions import Omissions, from_first
from services.features.accounts import directory
from services.platform.context import Context
from services.platform.http.paging import Page, sortable

MOST_KEPT = 50_000
LONGEST_REASON = 500
ERASE = "erase"
"""The act of erasing an account. Its reason is checked for names, and so outlasts the erasure."""

_ADD = scripts.load("acts", package=__package__, even_if_full=True)
_SCANNED_AT_ONCE = 1000


class Act(Struct, frozen=True, omit_defaults=True):
    """One act. `by` is a moderator's id or `operator`. It was done to a `player`, `table` or `tournament`."""

    id: str
    at: int
    by: str
    what: str
    player: str | None = None
    table: str | None = None
    tournament: str | None = None
    detail: str | None = None
    reason: str | None = None


class _StoredAct(Act, frozen=True, omit_defaults=True):
    is_signed: bool = False
    """Whether the reason names its writer. It is noted at once, since an erasure takes their names first."""


class Cause(NamedTuple):
    """What an act logged: its time, and any text that tells it from all else, such as a record's hash."""

    at: int
    name: str


_decode = json.Decoder(Act).decode


def _key(shard: Shard) -> str:
    return shard.key("acts").text


async def record(
    context: Context,
    by: str,
    what: str,
    *,
    player: str | None = None,
    table: str | None = None,
    tournament: str | None = None,
    detail: str | None = None,
    reason: str | None = None,
    cause: Cause | None = None,
) -> None:
    """Records an act that has succeeded. `what` is a verb, such as `silence`. `detail` must hold no name.

    Give a `cause` if the request can be repeated under an idempotency key. The act is then recorded once.
    """
    now = cause.at if cause else await context.now()
    # The mark tells apart the acts of one millisecond.
    mark = sha256(cause.name.encode()).hexdigest()[:16] if cause else f"{time_ns():016x}"
    id = f"{sortable(now)}:{mark}"
    reason = tidy(reason)
    writer = await directory.read(context.database, by) if reason and by != OPERATOR else None
    is_signed = bool(reason and writer and writer.is_named_in(reason))
    act = json.encode(_StoredAct(id, now, by, what, player, table, tournament, detail, reason, is_signed))
    await from_first(
        context.database, lambda shard: context.database.run(shard, _ADD, [_key(shard)], (act, MOST_KEPT))
    )


def tidy(reason: str | None) -> str | None:
    """A reason as one line of printable text, or None if it is blank."""
    return "".join(filter(str.isprintable, " ".join((reason or "").split())))[:LONGEST_REASON] or None


async def page(context: Context, cursor: str, limit: int) -> Page[Act]:
    """Acts, newest first. The cursor is the id of the last act on the page before."""
    database, omissions = context.database, Omissions(context.database)
    below = f'({{"id":"{cursor}' if cursor else "+"
    found = await omissions.from_each(
        lambda shard: database.call(shard, "ZREVRANGEBYLEX", _key(shard), below, "-", "LIMIT", 0, limit + 1)
    )
    newest = sorted(set(chain.from_iterable(found.values())), reverse=True)
    items = [_decode(member) for member in newest[:limit]]
    return Page(items, items[-1].id if len(newest) > limit else None, omissions.any)


async def page_about(context: Context, player: str, cursor: str, limit: int) -> Page[Act]:
    """Like `page`, for the acts that were done to a player or by them."""
    newest = [act for act in reversed(await about(context, player)) if not cursor or act.id < cursor]
    return Page(newest[:limit], newest[limit - 1].id if len(newest) > limit else None)


async def about(context: Context, player: str) -> list[Act]:
    """Every act that was done to a player or by them, oldest first."""
    return sorted([act async for _, _, act in _mentioning(context, player)], key=lambda act: act.id)


async def forget(context: Context, player: str) -> None:
    """Erases the reasons of the acts that were done to a player, and of their own acts that name them."""
    async for shard, member, act in _mentioning(context, player):
        may_name_them = act.player == player or json.decode(member, type=_StoredAct).is_signed
        if act.reason and act.what != ERASE and may_name_them:
            blank = json.encode(replace(act, reason=None))
            await context.database.run(shard, _ADD, [_key(shard)], (blank, MOST_KEPT, member))


async def _mentioning(context: Context, player: str) -> AsyncIterator[tuple[Shard, bytes, Act]]:
    for shard in SHARDS:
        above = b"-"
        while members := await context.database.call(
            shard, "ZRANGEBYLEX", _key(shard), above, "+", "LIMIT", 0, _SCANNED_AT_ONCE
        ):
            for member in members:
                if player.encode() in member and player in ((act := _decode(member)).player, act.by):
                    yield shard, member, act
            above = b"(" + members[-1]
