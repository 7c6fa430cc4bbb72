"""Sends a socket its view again when someone who has appeared at the table is renamed or erased."""

import asyncio
from contextlib import suppress

from msgspec import json

from engine.table import naming
from engine.table.events import PlayerLeft
from events.redis.connection import Unavailable
from events.store.archive.errors import BadSegment
from services.features.accounts.labels import LabelCache
from services.features.tables.live.subscriber import Subscriber
from services.features.tables.live.table_watch import TableWatch
from services.platform.context import Context

_RECENT_RECORDS = 200  # as many as the browser's commentary tells


async def follow(context: Context, subscriber: Subscriber) -> None:
    """Runs until cancelled. A move never wakes it."""
    cache, labels, wakeup = context.shared(LabelCache), subscriber.watch.labels, asyncio.Event()

    def on_change(player: str | None) -> None:
        if player is None or player in labels.seen:
            wakeup.set()

    with cache.following(on_change):
        labels.note(naming.people_at(subscriber.watch.latest.state))
        shown, _ = await cache.read(list(labels.seen))
        earlier = await _recent_leavers(context, subscriber.watch)
        labels.note(earlier)
        shown = (await cache.read(earlier))[0] | shown
        while True:
            await wakeup.wait()
            wakeup.clear()
            present, _ = await cache.read(list(labels.seen))
            if not present.items() <= shown.items():
                subscriber.resend_view()
            shown = present


async def _recent_leavers(context: Context, watch: TableWatch) -> set[str]:
    """Who has left lately, perhaps before this node followed the table. The story still names them."""
    last = watch.latest.head.seq
    with suppress(Unavailable, BadSegment):
        page = await context.reader.page(watch.stream, max(1, last - _RECENT_RECORDS), last)
        return {json.decode(one.public.data)["player"] for one in page if one.public.type == PlayerLeft.TYPE}
    return set()
