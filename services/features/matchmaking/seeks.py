"""Quick pairing, as a player sees it: ask for a game, wait, and be seated. A worker does the pairing."""

from collections.abc import Callable, Sequence
from typing import Annotated

from msgspec import UNSET, Meta, Struct
from msgspec.structs import replace

from engine.game import AnyGame
from engine.messages import Isk, Malformed, Refusal
from engine.table.commands import Commitment
from engine.table.hosting.registry import offered
from engine.table.settings import PlayerId, Settings, completed
from engine.wallet import Wallet
from events.store.omissions import Omissions
from services.features.accounts import ids, mutes, players
from services.features.games import bot_stakes, stakes
from services.features.matchmaking import seek_store as store
from services.features.matchmaking.seating import Entry
from services.features.matchmaking.seek_store import Group, Seek, Waiting
from services.features.ratings import ratings
from services.features.ratings.ratings import Subject
from services.platform.commit import usage
from services.platform.context import Context
from services.platform.errors import NoRoom, NotFound

GONE_AFTER_MS = 8000
BOTS_AFTER_MS = 20_000
MOST_SEEKS = 5000

_GAMES_BOUGHT = 20
_CHALLENGED = "You are no longer looking for a game, because a challenge was accepted."
_TABLE_BYTES = 5000  # charged to each seeker, for the table that a worker will create


class Wish(Struct, frozen=True, forbid_unknown_fields=True):
    """A game to be paired for. `stake` and `turn_ms` are among those that `GET /v1/games` lists."""

    game: Annotated[str, Meta(max_length=64)]
    stake: Isk | None = None
    turn_ms: int | None = None
    commitment: Commitment | None = None
    partner: PlayerId | None = None
    """In a game of teams: whom you want on yours. Two who name each other are a team."""


def settings_for(game: AnyGame, stake: int | None, turn_ms: int) -> Settings:
    options = stakes.options_for(game, stake)
    settings = Settings(
        game.id, seats=game.paired_seats, turn_ms=turn_ms, bank_ms=turn_ms, max_timeouts=3, options=options
    )
    most = _GAMES_BOUGHT * stake if stake else UNSET
    return completed(replace(settings, rematch="ask", rated=True, max_buy_in=most), game)


async def begin(context: Context, player: Wallet, wish: Wish, key: str | None) -> Seek:
    """Starts a seek, replacing any that is waiting. With the same `key`, the player gets the same seek."""
    id, game, now = ids.private_id(player, key and f"seek:{key}"), offered(wish.game), await context.now()
    on_offer = stakes.on_offer(game)
    stake = on_offer[0] if wish.stake is None else wish.stake
    turn_ms = stakes.CLOCKS_MS[0] if wish.turn_ms is None else wish.turn_ms
    if stake not in on_offer or turn_ms not in stakes.CLOCKS_MS:
        choices = f"`stake` is one of {on_offer}, and `turn_ms` one of {sorted(stakes.CLOCKS_MS)}"
        raise Malformed("invalid_request", f"For {game.name}, {choices}.")
    if wish.partner is not None:
        if not game.teams:
            raise Malformed("invalid_request", f"{game.name} has no teams, so leave out `partner`.")
        await players.require_partner(context, player.id, wish.partner)
    [skill] = (await ratings.skills(context.database, [Subject(game.id, player.id)])).values()
    entry = Entry(player.id, min(_GAMES_BOUGHT * stake, player.balance), wish.commitment)
    rating, bots_at = skill.estimate.rating, now + BOTS_AFTER_MS
    seek = Seek(
        id, game.id, stake, turn_ms, entry.buy_in, rating, now, bots_at, "waiting", None, None, wish.partner
    )

    muted = await mutes.muted_by(context, player.id)

    def change(found: Waiting | None) -> Waiting:
        if found and found.seek.id == id:
            return found
        _require_unpaired(found)
        if player.balance < stake:
            raise Refusal(
                "insufficient_funds", f"A game costs {stake:,} ISK, and you have {player.balance:,}."
            )
        return Waiting(seek, entry, player.automated, now, muted=muted)

    if await store.is_full(context, MOST_SEEKS):
        raise NoRoom("Too many players are waiting just now. Try again soon.")
    usage.charge(_TABLE_BYTES)
    await store.note_seen(context, player.id, now)
    return _own(await _update(context, player.id, change)).seek


async def renew(context: Context, player: str) -> Seek | None:
    """Returns the player's seek, and notes that they are still waiting."""
    found = await store.of(context, player).read()
    if found and found.seek.status == "waiting":
        await store.note_seen(context, player, await context.now())
    return found.seek if found else None


async def note_mutes(context: Context, player: str, muted: tuple[str, ...]) -> None:
    """Brings a waiting seek up to date with whom its player has muted."""

    def change(found: Waiting | None) -> Waiting | None:
        return replace(found, muted=muted) if found and found.seek.status == "waiting" else found

    if await store.of(context, player).read():
        await _update(context, player, change)


async def end(context: Context, player: str) -> None:
    await _update(context, player, _require_unpaired)


async def end_for_challenge(context: Context, players: Sequence[str]) -> None:
    """Ends these players' waiting seeks in one step. Ends none, and raises, if one has been paired."""
    # Nobody is paired while the seeks' shard is down, so a challenge needn't wait for that shard.
    found = await Omissions(context.database).read_each(players, lambda id: store.of(context, id).read())
    seekers = [one.entry.player for one in found if one.seek.status in ("waiting", "paired")]
    if not seekers:
        return
    now = await context.now()

    def ended(one: Waiting | None) -> Waiting | None:
        if one and one.seek.status == "paired":
            raise Refusal("already_paired", "One of you has just been paired for another game.")
        if not (one and one.seek.status == "waiting"):
            return one
        return replace(one, seek=replace(one.seek, status="failed", why_failed=_CHALLENGED), changed_at=now)

    await store.update(context, seekers, lambda current: list(map(ended, current)))


async def take_bots(context: Context, player: str) -> Seek:
    """Pairs a seeker with the house's bots, unrated. Refuses if the stake is too high for bots."""
    table, now = await ids.new_table_id(context), await context.now()

    def change(found: Waiting | None) -> Waiting:
        waiting = _own(found)
        if (seek := waiting.seek).status != "waiting":
            return waiting
        game, cap = offered(seek.game), context.settings.max_bot_stake
        if refusal := bot_stakes.check_options(game, stakes.options_for(game, seek.stake), cap):
            raise refusal
        return paired(waiting, Group(table, (waiting.entry,)), now)

    return _own(await _update(context, player, change)).seek


def paired(waiting: Waiting, party: Group, now: int) -> Waiting:
    return replace(waiting, seek=replace(waiting.seek, status="paired"), party=party, changed_at=now)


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
    return (await store.update(context, [player], lambda found: [change(found[0])]))[0]
