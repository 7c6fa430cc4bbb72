"""The routine that groups the players who are waiting, and seats them. Several workers may run it at once."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from engine.table.hosting import registry
from engine.table.settings import teams_of
from events.store.batches import for_each
from events.store.omissions import Omissions
from services.features.accounts import ids
from services.features.games import stakes
from services.features.matchmaking import challenges, grouping, seating, seek_store, seeks
from services.features.matchmaking.seek_store import Group, Waiting
from services.features.notices import notices
from services.features.notices.notices import News
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context

_ANSWER_KEPT_MS = 60_000


async def pair(context: Context) -> bool:
    """Returns False if there was no seek, so that the routine can rest until there is one."""
    if not (found := await seek_store.read_all(context)):
        return False
    now = await context.now()
    present = await seek_store.seen_since(context, now - seeks.GONE_AFTER_MS)
    up = await Omissions(context.database).from_each(context.clock.recent)
    pools: defaultdict[object, list[Waiting]] = defaultdict(list)
    gone = []
    for one in found:
        if one.seek.status == "waiting" and one.entry.player in present:
            # Skip a player whose wallet's shard is down, or their opponent would have to wait too.
            if WALLETS.stream(one.entry.player).shard in up:
                pools[one.seek.game, one.seek.stake, one.seek.turn_ms, one.automated].append(one)
        elif one.seek.status == "waiting" or (not one.party and now - one.changed_at > _ANSWER_KEPT_MS):
            gone.append(one)
    await for_each(gone, partial(_remove, context, now))
    # Seat the groups that exist already: their seekers asked for bots, or their worker died.
    await for_each({one.party for one in found if one.party}, partial(_seat, context))
    offered = {game.id: game for game in registry.games()}
    for pool in (pool for pool in pools.values() if pool[0].seek.game in offered):
        seek, game = pool[0].seek, offered[pool[0].seek.game]
        teams = teams_of(game, stakes.options_for(game, seek.stake), range(game.paired_seats))
        groups = (grouping.by_seat(group, teams) for group in grouping.groups(pool, game.paired_seats, now))
        await for_each(groups, partial(_pair_and_seat, context))
    return True


async def _remove(context: Context, now: int, one: Waiting) -> None:
    with Omissions(context.database):  # a seek stays until its player can be told
        if one.seek.status == "waiting":
            await _tell_dropped(context, one, now, "You were no longer connected.")
        await _replace(context, [one], [None])


async def _tell_dropped(context: Context, one: Waiting, now: int, why: str) -> None:
    text = f"Your search for a game ended, and cost you nothing. {why}"
    await notices.post(context, one.entry.player, News(now, one.seek.id, "seek_dropped", text))


async def _pair_and_seat(context: Context, members: list[Waiting]) -> None:
    group = Group(await ids.new_table_id(context), tuple(one.entry for one in members))
    now = await context.now()
    await _replace(context, members, [seeks.paired(one, group, now) for one in members])
    await _seat(context, group)


async def _seat(context: Context, group: Group) -> None:
    with Omissions(context.database):  # a group that needs a shard that is down waits, and delays no other
        found = [await seek_store.of(context, entry.player).read() for entry in group.entries]
        members = [one for one in found if one and one.party == group]
        if len(members) == len(found):  # otherwise another worker has seated or regrouped them
            await _replace(context, members, await _seated(context, group, members))


async def _seated(context: Context, group: Group, members: list[Waiting]) -> list[Waiting]:
    """Seats a group, and returns each member's seek as it then stands."""
    seek = members[0].seek
    settings = seeks.settings_for(registry.offered(seek.game), seek.stake, seek.turn_ms)
    if len(members) > 1:
        settings = replace(settings, invited=tuple(entry.player for entry in group.entries), hosted=False)
    else:
        settings = replace(settings, rated=False, listed=False)
    failure = await seating.seat_together(
        context, group.table, settings, group.entries, None, members[0].changed_at
    )
    if failure is None:
        # While a seek is `paired`, its player's challenges can't be accepted. Cancel them before that ends.
        people = [one.entry.player for one in members if not one.automated]
        await for_each(people, partial(challenges.cancel_quick, context))
    now = await context.now()
    for one in members:
        if failure and failure.player == one.entry.player:
            await _tell_dropped(context, one, now, failure.refusal.detail)

    def concluded(one: Waiting) -> Waiting:
        if failure is None:
            own = replace(one.seek, status="seated", table=group.table)
        elif failure.player == one.entry.player:
            own = replace(one.seek, status="failed", why_failed=failure.refusal.detail)
        else:
            own = replace(one.seek, status="waiting")
        return replace(one, seek=own, changed_at=now, party=None)

    return list(map(concluded, members))


async def _replace(context: Context, old: Sequence[Waiting], new: Sequence[Waiting | None]) -> None:
    """Stores the `new` seeks, unless any of the `old` has changed since it was read."""
    players = [one.entry.player for one in old]
    await seek_store.update(context, players, lambda found: list(new) if found == list(old) else found)
