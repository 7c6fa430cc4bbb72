"""Moves letters from the shards' outboxes to their players.

A letter leaves its outbox only after its notice is stored, and storing it twice adds nothing. So any number
of workers may do this, and die at any step.
"""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

import structlog
from msgspec.structs import replace

from events.redis.connection import Unavailable
from events.redis.keys import SHARDS, Shard
from events.store.archive.errors import BadSegment
from events.store.batches import for_each
from events.store.omissions import Omissions
from services.features.accounts import sessions
from services.features.history import results
from services.features.notices import letters, notices, table_news
from services.features.notices.letters import Letter
from services.features.notices.notices import News
from services.features.tables import attendance
from services.platform.context import Context
from services.platform.errors import NotFound

INDEX = table_news.OUTBOX.index

_PAGE = 256

log = structlog.get_logger()


async def deliver(context: Context) -> bool:
    """Delivers every letter that it can. Returns True if some must wait, as for a shard that is down."""
    database, omissions, is_some_left = context.database, Omissions(context.database), False
    starts = dict.fromkeys(SHARDS, b"-")

    async def next_page(shard: Shard) -> list[bytes]:
        page = await database.call(
            shard, "ZRANGEBYLEX", shard.index(INDEX), starts[shard], "+", "LIMIT", 0, _PAGE
        )
        return list(page)

    while starts:
        pages = await omissions.from_each(next_page, list(starts))
        waiting = {
            member: letter for page in pages.values() for member in page if (letter := _decoded(member))
        }
        done = await _deliver_all(context, waiting)
        is_some_left |= len(done) < len(waiting)
        for shard, page in pages.items():
            if own := done.intersection(page):
                with omissions:
                    await database.call(shard, "ZREM", shard.index(INDEX), *own)
        starts = {shard: b"(" + page[-1] for shard, page in pages.items() if len(page) == _PAGE}
    return is_some_left or omissions.any


async def _deliver_all(context: Context, waiting: Mapping[bytes, Letter]) -> set[bytes]:
    """Returns the members that can leave the outbox. One player's failure holds up nobody else's letters."""
    present = await attendance.among(context, {_seat(one) for one in waiting.values() if one.is_routine})
    done: set[bytes] = set()
    by_addressee: defaultdict[str, dict[bytes, Letter]] = defaultdict(dict)
    for member, letter in waiting.items():
        seen = letter.is_routine and _seat(letter) in present
        # A Dealer has no seat, so their feed finds the table by this notice, even if they saw the question.
        if seen and letter.news.kind != "question":
            done.add(member)
        else:
            by_addressee[letter.player or letter.news.cause][member] = letter

    async def post(own: dict[bytes, Letter]) -> None:
        read = [one.news for one in own.values() if one.is_routine and _seat(one) in present]
        unread = [one.news for one in own.values() if one.news not in read]
        try:
            for player in await _players(context, next(iter(own.values()))):
                told = [await _with_reason(context, player, one) for one in unread]
                await notices.post(context, player, *told, read=read)
        except Unavailable:
            return
        except ValueError as error:
            log.warning("notices_unreadable", error=str(error))
        else:
            done.update(own)

    await for_each(by_addressee.values(), post)
    return done


async def _with_reason(context: Context, player: str, news: News) -> News:
    if news.kind != "banned":
        return news
    return replace(news, text=await sessions.with_ban_reason(context, player, news.text))


def _seat(letter: Letter) -> tuple[str, str]:
    return letter.news.table, letter.player


async def _players(context: Context, letter: Letter) -> list[str]:
    if letter.player:
        return [letter.player]
    with suppress(NotFound, BadSegment):
        return [
            one.player for one in (await results.of_game(context, letter.news.table, letter.game)).players
        ]
    return []


def _decoded(member: bytes) -> Letter | None:
    try:
        return letters.decode(member)
    except ValueError as error:  # it stays for a newer worker
        log.warning("letter_unreadable", error=str(error))
        return None
