"""Quick pairing, as a player sees it: ask for a game, wait, and be seated. A worker does the pairing."""

from collections.abc import Callable
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, json
from msgspec.structs import replace

from engine.game import AnyGame
from engine.messages import Isk, Malformed, Refusal
from engine.table.commands import Commitment
from engine.table.hosting.registry import offered
from engine.table.settings import PlayerId, Settings, completed
from engine.wallet import Wallet
from events.redis.connection import Unavailable
from services.features.accounts import accounts, players
from services.features.games import bot_stakes, stakes
from services.features.matchmaking import seek_store as store
from services.features.matchmaking.seating import Entry
from services.features.ratings import ratings
from services.features.ratings.store import Subject
from services.features.tables import tables
from services.platform.commit import usage
from services.platform.commit.capacity import NoRoom
from services.platform.commit.loading import NotFound
from services.platform.context import Context

CLOCKS_MS = (30_000, 10_000, 120_000)
"""The first is the usual one."""
GONE_AFTER_MS = 8000
BOTS_AFTER_MS = 20_000
MOST_SEEKS = 5000

_GAMES_BOUGHT = 20
_TABLE_BYTES = 5000  # a seeker's part of what a worker will store
_ATTEMPTS = 20


class Wish(Struct, frozen=True, forbid_unknown_fields=True):
    """A game to be paired for. `stake` and `turn_ms` are among those that `GET /v1/games` lists."""

    game: Annotated[str, Meta(max_length=64)]
    stake: Isk | None = None
    turn_ms: int | None = None
    commitment: Commitment | None = None
    partner: PlayerId | None = None
    """In a game of teams: whom you want on yours. Two who name each other are a team."""


class Seek(Struct, frozen=True):
    """A wait for a game. Bots are worth offering from `bots_at`. It has a `table` once you are `seated`."""

    id: str
    game: str
    stake: int
    turn_ms: int
    buy_in: int
    rating: int
    since: int
    bots_at: int
    status: Literal["waiting", "paired", "seated", "failed"]
    table: str | None
    why_failed: str | None
    partner: str | None = None


class Party(Struct, frozen=True):
    """Those who are to sit at one new table. Its other seats go to bots."""

    table: str
    entries: tuple[Entry, ...]


class Waiting(Struct, frozen=True):
    """A seek, as it is stored."""

    seek: Seek
    entry: Entry
    automated: bool
    changed_at: int
    party: Party | None = None


def settings_for(game: AnyGame, stake: int | None, turn_ms: int) -> Settings:
    options = stakes.options_for(game, stake)
    settings = Settings(
        game.id, seats=game.paired_seats, turn_ms=turn_ms, bank_ms=turn_ms, max_timeouts=3, options=options
    )
    most = _GAMES_BOUGHT * stake if stake else UNSET
    return completed(replace(settings, rematch="ask", rated=True, max_buy_in=most), game)


async def begin(context: Context, player: Wallet, wish: Wish, key: str | None) -> Seek:
    """Replaces any seek that still waits. With the same `key`, the same player gets the same one."""
    id, game, now = tables.private_id(player, key and f"seek:{key}"), offered(wish.game), await context.now()
    on_offer = stakes.on_offer(game)
    stake = on_offer[0] if wish.stake is None else wish.stake
    turn_ms = CLOCKS_MS[0] if wish.turn_ms is None else wish.turn_ms
    if stake not in on_offer or turn_ms not in CLOCKS_MS:
        choices = f"`stake` is one of {on_offer}, and `turn_ms` one of {sorted(CLOCKS_MS)}"
        raise Malformed("invalid_request", f"For {game.name}, {choices}.")
    if wish.partner is not None:
        if not game.teams:
            raise Malformed("invalid_request", f"{game.name} has no teams, so leave out `partner`.")
        await players.require_partner(context, player.id, wish.partner)
    [skill] = (await ratings.skills(context.database, [Subject(game.id, player.id)])).values()
    entry = Entry(player.id, min(_GAMES_BOUGHT * stake, player.balance), wish.commitment)
    seek = Seek(
        id,
        game.id,
        stake,
        turn_ms,
        entry.buy_in,
        skill.estimate.rating,
        now,
        now + BOTS_AFTER_MS,
        "waiting",
        None,
        None,
        wish.partner,
    )

    def change(found: Waiting | None) -> Waiting:
        if found and found.seek.id == id:
            return found
        _require_unpaired(found)
        if player.balance < stake:
            raise Refusal(
                "insufficient_funds", f"A game costs {stake:,} ISK, and you have {player.balance:,}."
            )
        return Waiting(seek, entry, player.automated, now)

    if await store.count(context.database) >= MOST_SEEKS:
        raise NoRoom("Too many players are waiting just now. Try again soon.")
    usage.charge(_TABLE_BYTES)
    await store.note_seen(context.database, player.id, now)
    return _own(await _update(context, player.id, change)).seek


async def renew(context: Context, player: str) -> Seek | None:
    """The player's seek. It says that they are still there."""
    if not (stored := await store.read(context.database, player)):
        return None
    if (seek := json.decode(stored, type=Waiting).seek).status == "waiting":
        await store.note_seen(context.database, player, await context.now())
    return seek


async def end(context: Context, player: str) -> None:
    await _update(context, player, _require_unpaired)


async def take_bots(context: Context, player: str) -> Seek:
    """Gives up on people. The game isn't rated. At a stake that is too high for bots, the seek waits on."""
    table = await tables.new_table_id(context)

    def change(found: Waiting | None) -> Waiting:
        waiting = _own(found)
        if (seek := waiting.seek).status != "waiting":
            return waiting
        game, cap = offered(seek.game), context.settings.max_bot_stake
        if refusal := bot_stakes.check_options(game, stakes.options_for(game, seek.stake), cap):
            raise refusal
        return paired(waiting, Party(table, (waiting.entry,)))

    return _own(await _update(context, player, change)).seek


def paired(waiting: Waiting, party: Party) -> Waiting:
    return replace(waiting, seek=replace(waiting.seek, status="paired"), party=party)


def _own(found: Waiting | None) -> Waiting:
    if found is None:
        raise NotFound("You aren't waiting for a game.")
    return found


def _require_unpaired(found: Waiting | None) -> None:
    if found and found.seek.status == "paired":
        raise Refusal("already_paired", "You have been paired, and your table is being made.")


async def _update(
    context: Context, player: str, change: Callable[[Waiting | None], Waiting | None]
) -> Waiting | None:
    for _ in range(_ATTEMPTS):
        stored = await store.read(context.database, player)
        wanted = change(json.decode(stored, type=Waiting) if stored else None)
        if await store.swap(context.database, {player: (stored, json.encode(wanted) if wanted else b"")}):
            await accounts.announce(context, player)
            return wanted
    raise Unavailable("too many changes came at once")
