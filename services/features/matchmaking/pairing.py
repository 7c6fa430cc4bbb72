"""Quick pairing: groups those who wait, and seats them. Any number of workers may do this at once."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from msgspec import json
from msgspec.structs import replace

from engine.messages import Refusal
from engine.table.hosting import registry
from engine.table.settings import teams_of
from events.store.batches import all_of
from events.store.omissions import Omissions
from services.features.accounts import accounts
from services.features.games import stakes
from services.features.matchmaking import grouping, seating, seeks
from services.features.matchmaking import seek_store as store
from services.features.matchmaking.seeks import Party, Waiting
from services.features.tables import tables
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context

_ANSWER_KEPT_MS = 60_000

_Changes = Mapping[str, tuple[Waiting, Waiting | None]]


async def pair(context: Context) -> None:
    found = {
        player: json.decode(stored, type=Waiting)
        for player, stored in (await store.read_all(context.database)).items()
    }
    if not found:
        return
    now = await context.now()
    present = await store.seen_since(context.database, now - seeks.GONE_AFTER_MS)
    up = await Omissions(context.database).from_each(context.clock.recent)
    pools: defaultdict[object, list[Waiting]] = defaultdict(list)
    parties, gone = {one.party for one in found.values() if one.party}, []
    for player, one in found.items():
        if one.seek.status == "waiting" and player in present:
            if WALLETS.stream(player).shard in up:  # or their partner would wait for that shard too
                pools[one.seek.game, one.seek.stake, one.seek.turn_ms, one.automated].append(one)
        elif one.seek.status == "waiting" or (not one.party and now - one.changed_at > _ANSWER_KEPT_MS):
            gone.append({player: (one, None)})
    await all_of(gone, partial(_store, context))
    await all_of(parties, partial(_seat, context))  # those that take bots, or whose worker died
    offered = {game.id: game for game in registry.games()}
    for pool in (pool for pool in pools.values() if pool[0].seek.game in offered):
        seek, game = pool[0].seek, offered[pool[0].seek.game]
        teams = teams_of(game, stakes.options_for(game, seek.stake), range(game.paired_seats))
        groups = (grouping.by_seat(group, teams) for group in grouping.groups(pool, game.paired_seats, now))
        await all_of(groups, partial(_claim_and_seat, context))


async def _claim_and_seat(context: Context, group: list[Waiting]) -> None:
    table = await tables.new_table_id(context)
    party = Party(table, tuple(one.entry for one in group))
    if await _store(context, {one.entry.player: (one, seeks.paired(one, party)) for one in group}):
        await _seat(context, party)


async def _seat(context: Context, party: Party) -> None:
    """A party that needs a shard that is down waits for a later round, and holds up no other."""
    with Omissions(context.database):
        await _seat_or_raise(context, party)


async def _seat_or_raise(context: Context, party: Party) -> None:
    stored = [await store.read(context.database, entry.player) for entry in party.entries]
    group = [json.decode(one, type=Waiting) for one in stored if one]
    if [one.party for one in group] != [party] * len(party.entries):
        return  # another worker has finished it
    seek = group[0].seek
    settings = seeks.settings_for(registry.offered(seek.game), seek.stake, seek.turn_ms)
    if len(group) > 1:
        settings = replace(settings, invited=tuple(entry.player for entry in party.entries))
    else:
        settings = replace(settings, rated=False, listed=False)
    try:
        failure = await seating.seat_together(context, party.table, settings, party.entries, None)
    except Refusal as refusal:
        failure = party.entries[0].player, refusal
    now = await context.now()

    def concluded(one: Waiting) -> Waiting:
        if failure is None:
            own = replace(one.seek, status="seated", table=party.table)
        elif failure[0] == one.entry.player:
            own = replace(one.seek, status="failed", why_failed=failure[1].detail)
        else:
            own = replace(one.seek, status="waiting")
        return replace(one, seek=own, changed_at=now, party=None)

    await _store(context, {one.entry.player: (one, concluded(one)) for one in group})


async def _store(context: Context, changes: _Changes) -> bool:
    encoded = {
        player: (json.encode(was), json.encode(now) if now else b"") for player, (was, now) in changes.items()
    }
    if is_done := await store.swap(context.database, encoded):
        await all_of(changes, partial(accounts.announce, context))
    return is_done
