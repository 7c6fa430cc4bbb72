"""The outages that keep a table's players from moving, though the table's own shard is up.

A request is checked against its player's wallet. On a Cluster that may be on another server than the table,
so while a wallet's shard is down, its player's clock must be extended as for any other outage.
"""

from engine.table import Gap, Table
from engine.table.flow.clocks import LONGEST_FORGIVEN_GAP_MS
from events.redis.keys import Shard
from events.store.shard_clock import ShardClock
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS


def shards(table: Table) -> set[Shard]:
    """The shards of the wallets of the players whose clocks are running, but for the table's own."""
    waiting = (table.seats[seat] for seat in (table.game.clocks if table.game else ()))
    needed = {WALLETS.stream(seat.player).shard for seat in waiting if not seat.bot}
    return needed - {TABLES.stream(table.id).shard}


def gaps(clock: ShardClock, table: Table, now: int) -> list[Gap]:
    """The outages of those wallets' shards during the running turns, in the table's time, which is `now`."""
    found: list[Gap] = []
    for shard in shards(table):
        since = min(one.since for one in table.dealt.clocks.values())
        reading = clock.latest(shard)
        if reading is None or not reading.heartbeat_at:  # the shard has been down since this process started
            found.append(Gap(min(since, now - LONGEST_FORGIVEN_GAP_MS - 1), now))
            continue
        theirs = reading.now
        # The time since its last heartbeat may be an outage that is still going on.
        for start, end in (*reading.gaps, (reading.heartbeat_at, theirs)):
            if end - start > LONGEST_FORGIVEN_GAP_MS and end + now - theirs > since:
                found.append(Gap(start + now - theirs, end + now - theirs))
    return found
