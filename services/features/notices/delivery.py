"""Moves letters from the shards' outboxes to their players.

A letter leaves its outbox only after its notice is stored, and storing it twice adds nothing. So any number
of workers may do this, and die at any step.
"""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import structlog

from events.redis.keys import Shard
from events.store.archive.errors import BadSegment
from events.store.batches import for_each
from events.store.omissions import Omissions
from services.features.history import results
from services.features.notices import letters, notices, table_news
from services.features.notices.letters import Letter
from services.features.tables import attendance
from services.platform.context import Context
from services.platform.errors import NotFound

INDEX = table_news.OUTBOX.index

_PAGE = 256

log = structlog.get_logger()


async def deliver(context: Context) -> bool:
    """Delivers every letter that it can. Returns True if some must wait, as for a shard that is down."""
    omissions = Omissions(context.database)
    await omissions.from_each(partial(_empty, context, omissions))
    return omissions.any


async def _empty(context: Context, omissions: Omissions, shard: Shard) -> None:
    key, low = shard.index(INDEX), b"-"
    while page := await context.database.call(shard, "ZRANGEBYLEX", key, low, "+", "LIMIT", 0, _PAGE):
        waiting = {member: letter for member in page if (letter := _decoded(member))}
        if done := await _deliver_all(context, omissions, waiting):
            await context.database.call(shard, "ZREM", key, *done)
        if len(page) < _PAGE:
            return
        low = b"(" + page[-1]


async def _deliver_all(
    context: Context, omissions: Omissions, waiting: Mapping[bytes, Letter]
) -> list[bytes]:
    """Returns the members that can leave the outbox."""
    present = await attendance.among(context, {_seat(one) for one in waiting.values() if one.is_routine})
    done: list[bytes] = []
    by_addressee: defaultdict[str, dict[bytes, Letter]] = defaultdict(dict)
    for member, letter in waiting.items():
        by_addressee[letter.player or letter.news.cause][member] = letter

    async def post(own: dict[bytes, Letter]) -> None:
        seen = [one.news for one in own.values() if one.is_routine and _seat(one) in present]
        unread = [one.news for one in own.values() if one.news not in seen]
        # A Dealer has no seat, so their feed finds the table by this notice, even if they saw the question.
        questions = [news for news in seen if news.kind == "question"]
        with omissions:
            for player in await _players(context, next(iter(own.values()))) if unread or questions else ():
                await notices.post(context, player, *unread, read=questions)
            done.extend(own)

    await for_each(by_addressee.values(), post)
    return done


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
