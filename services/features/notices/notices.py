"""Each player's latest notices. They are one document, which expires, and they stay out of every log."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from engine.table.settings import DAY_MS
from events.store.documents import Document
from services.features.accounts import directory
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context

MOST_KEPT = 100
MOST_QUESTIONS = 10
KEPT_MS = 30 * DAY_MS

Kind = Literal[
    "game_ended", "seat_lost", "kicked", "table_closed", "table_paused", "table_resumed", "question",
    "opponent_left",
    "match_ended", "tournament_finished", "tournament_cancelled", "prize", "disqualified", "refund",
    "challenge_accepted", "challenge_declined", "challenge_cancelled", "seek_dropped",
    "name_removed", "silenced", "unsilenced",
    "correction", "grant", "banned", "unbanned", "announcement",
]  # fmt: skip
_MINOR: set[Kind] = {"game_ended", "table_paused", "table_resumed", "question", "challenge_declined"}


class News(Struct, frozen=True, array_like=True, omit_defaults=True):
    """What a notice says. A player is told only once of each `cause`."""

    at: int
    cause: str
    kind: Kind
    text: str
    table: str = ""
    tournament: str = ""
    subject: str = ""
    """The id of a player whose name goes before the text. It is looked up on reading, and never stored."""


class Kept(Struct, frozen=True, array_like=True):
    id: int
    is_read: bool
    news: News


def of(context: Context, player: str) -> Document[tuple[Kept, ...]]:
    """A player's notices, oldest first. Changes are announced where the player's feed listens."""
    wallet = WALLETS.stream(player)
    return Document(context.database, wallet.beside("notices"), tuple[Kept, ...], (), KEPT_MS, wallet.key)


def current(kept: Iterable[Kept], now: int) -> list[Kept]:
    return [one for one in kept if one.news.at > now - KEPT_MS]


async def post(context: Context, player: str, *unread: News, read: Sequence[News] = ()) -> None:
    """Adds notices, apart from any that the player has already. So it is safe to repeat."""
    now = await _now(context, player)

    def change(found: tuple[Kept, ...]) -> tuple[Kept, ...]:
        kept = current(found, now)
        for news in sorted((*unread, *read), key=attrgetter("at")):
            if all(one.news.cause != news.cause for one in kept):
                # An id is at least the time, so that ids still rise after the document has expired.
                id = max(now, kept[-1].id + 1) if kept else now
                id += id % 2  # announcements have the odd ids
                kept = [*_with_room_for(news, kept), Kept(id, news in read, news)]
        return tuple(kept)

    await of(context, player).update(change)
    # Checked after the write, so that it holds however this overlaps with an erasure.
    if await directory.read(context.database, player) == directory.ERASED:
        await forget(context, player)


async def forget(context: Context, player: str) -> None:
    await of(context, player).update(lambda _: ())


def _with_room_for(news: News, kept: list[Kept]) -> list[Kept]:
    """Drops what can best be spared, so that minor notices, which others can cause, push out no others."""
    questions = [one for one in kept if one.news.kind == "question"] if news.kind == "question" else []
    spare = [one for one in questions if one.news.table == news.table]
    if not spare and len(questions) >= MOST_QUESTIONS:
        spare = questions
    if not spare and len(kept) >= MOST_KEPT:
        spare = [one for one in kept if one.news.kind in _MINOR] or kept
    return [one for one in kept if one is not spare[0]] if spare else kept


async def read(context: Context, player: str) -> list[Kept]:
    found = await of(context, player).read()
    return current(found, await _now(context, player)) if found else []


async def mark_read(context: Context, player: str, through: int) -> None:
    await of(context, player).update(
        lambda found: tuple(replace(one, is_read=True) if one.id <= through else one for one in found)
    )


async def _now(context: Context, player: str) -> int:
    return (await context.clock.recent(WALLETS.stream(player).shard)).now
