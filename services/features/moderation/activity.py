"""How many games were finished on each recent day, and by how many people: a consumer of the journal.

Days are those of UTC, and take turns in 32 slots, so old days need no deleting. The field `SLOT` counts a
day's games. The field `SLOT:XX` has its players whose ids begin with XX, which keeps each value small.
"""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date, timedelta

from msgspec import Struct, json

from engine.journal.entries import Entry, GameEntry
from engine.table.settings import DAY_MS
from engine.table.values import VOIDED
from events.redis.keys import SHARDS
from events.store.batches import batched
from events.store.omissions import Omissions
from events.store.pacing import pace
from services.features.accounts import directory
from services.platform.context import Context
from services.platform.journal.consumer import Consumer
from services.platform.journal.store import ConsumerStore

DAYS_SHOWN = 30

_SLOTS = 32
_READ_AT_ONCE = 1000


class _DayCount(Struct, frozen=True, array_like=True):
    day: int
    games: int = 0
    players: tuple[str, ...] = ()


class Day(Struct, frozen=True):
    """The games that ended on a `date` in UTC, and their players. Voided games and house bots don't count."""

    date: str
    games: int
    players: int


async def recent_days(context: Context, omissions: Omissions) -> list[Day]:
    """The last 30 days, ending with today."""
    today = await context.now() // DAY_MS
    days, store = range(today - DAYS_SHOWN + 1, today + 1), ConsumerStore(context.database, CONSUMER)
    _, tallies = await store.read([_games_field(day) for day in days])
    games = {tally.day: tally.games for tally in tallies.values()}
    players: defaultdict[int, set[str]] = defaultdict(set)
    for day in games.keys() & days:
        await pace()
        _, tallies = await store.read([_players_field(day, f"{start:02x}") for start in range(256)])
        players[day].update(id for tally in tallies.values() if tally.day == day for id in tally.players)
    people = await _people_among(context, set[str]().union(*players.values()), omissions)
    return [
        Day(str(date(1970, 1, 1) + timedelta(day)), games.get(day, 0), len(players[day] & people))
        for day in days
    ]


async def _people_among(context: Context, players: set[str], omissions: Omissions) -> set[str]:
    """Leaves out the house's bots. The journal doesn't mark them, but the directory has none of them."""
    people: set[str] = set()
    for shard, own in directory.by_shard(players).items():
        with omissions:
            for some in batched(own, _READ_AT_ONCE):
                await pace()
                identities = await directory.read_in(context.database, shard, some)
                people.update(id for id, identity in zip(some, identities, strict=True) if identity)
    return people


def _games_field(day: int) -> str:
    return str(day % _SLOTS)


def _players_field(day: int, player: str) -> str:
    return f"{day % _SLOTS}:{player[:2]}"


def _reads(entry: Entry) -> list[str]:
    if not isinstance(entry, GameEntry):
        return []
    day = entry.at // DAY_MS
    return [_games_field(day), *(_players_field(day, one.player) for one in entry.result.players)]


def _apply(entry: Entry, tallies: Mapping[str, _DayCount]) -> dict[str, _DayCount]:
    if not isinstance(entry, GameEntry) or entry.result.reason == VOIDED:
        return {}
    day, changed = entry.at // DAY_MS, dict[str, _DayCount]()
    if (in_slot := tallies.get(_games_field(day))) and in_slot.day > day:
        return {}  # the game is older than any day that is shown

    def so_far(field: str) -> _DayCount:
        found = changed.get(field) or tallies.get(field)
        return found if found and found.day == day else _DayCount(day)

    changed[_games_field(day)] = _DayCount(day, games=so_far(_games_field(day)).games + 1)
    for one in entry.result.players:
        if one.player not in (known := so_far(field := _players_field(day, one.player)).players):
            changed[field] = _DayCount(day, players=(*known, one.player))
    return changed


CONSUMER = Consumer[_DayCount](
    name="activity",
    shard=SHARDS[0],
    version=1,
    reads=_reads,
    apply=_apply,
    encode=json.encode,
    decode=json.Decoder(_DayCount).decode,
)
