"""Challenges: sending, storing and refusing an offer of a table for two. See acceptance.py for the table."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Annotated, Literal

from msgspec import Meta, Struct, json
from msgspec.structs import asdict, replace

from engine.messages import Isk, Lane, Malformed, Refusal
from engine.names import name_key, shortened
from engine.table.commands import Commitment
from engine.table.hosting.registry import games, offered
from engine.table.settings import DAY_MS, Settings, completed, entry_fee_of
from engine.wallet import Wallet
from events.redis.connection import Unavailable
from events.redis.keys import Key
from events.store.documents import Document
from events.store.omissions import Omissions
from events.store.pacing import pace
from services.features.accounts import accounts, ids, labels, mutes, names, silence
from services.features.notices import notices
from services.features.notices.notices import News
from services.platform.commit import usage
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NotFound

MOST_OPEN = 20
MOST_REFUSED = 3
"""A player must wait while this many of their challenges to one opponent are listed as refused."""
LARGEST_SETTINGS_BYTES = 1200
USUAL_BUY_IN = 1000

_MOST_LISTED = 2 * MOST_OPEN + 5
_QUICK_LASTS_MS = 10 * 60_000  # expiry for fast games, so that the challenger is still there when play starts
_SLOW_TURN_MS = 60 * 60_000
_ANSWER_SHOWN_MS = 10 * 60_000
_REQUEST_SEATS_WITHIN_MS = 1000  # a worker seats the players if the accepting request hasn't within this time

Status = Literal["open", "accepted", "declined", "cancelled", "expired"]
_Listing = dict[str, tuple[bool, int]]
"""A player's challenges by id: whether each is open, and when it expires."""


class ChallengeSettings(Settings, frozen=True):
    """A table's settings, but by default it has no audience, and neither player has power over the other."""

    listed: Annotated[bool, Meta(description="Whether the lobby and histories show the table")] = False
    hosted: Annotated[bool, Meta(description="Whether the challenger is the table's host")] = False


class ChallengeOffer(Struct, frozen=True, forbid_unknown_fields=True):
    """A challenge to the player with this `name`. The usual `buy_in` is 1000 ISK, or two games' worth."""

    name: Annotated[str, Meta(max_length=200)]
    settings: ChallengeSettings
    buy_in: Isk | None = None
    commitment: Commitment | None = None


class Party(Struct, frozen=True):
    id: str
    name: str
    bot: bool


class Challenge(Struct, frozen=True):
    """An offer of a table for two, each with `buy_in`. Once both sit, it has its `table`."""

    id: str
    challenger: Party
    opponent: Party
    settings: Settings
    entry_fee: int
    buy_in: int
    created_at: int
    expires_at: int
    """When an open challenge expires, or when an answered one stops being listed."""
    status: Status
    table: str | None


class Stored(Struct, frozen=True):
    """A challenge, as it is stored."""

    challenge: Challenge
    commitments: dict[str, str | None]
    address: str | None


async def create(
    context: Context, challenger: Wallet, offer: ChallengeOffer, key: str | None, address: str | None
) -> Challenge:
    """Sends a challenge. With the same `key`, the same player gets the same one."""
    id = ids.private_id(challenger, f"challenge:{key}") if key else await _random_id(context)
    if earlier := await document(context, id).read():
        await _list(context, earlier.challenge)
        return earlier.challenge
    await silence.require_voice(context, challenger.id, "send challenges")
    opponent = await _opponent(context, challenger, offer.name)
    settings = _for_two(Settings(**asdict(offer.settings)), challenger, opponent)
    fee = entry_fee_of(settings, offered(settings.game))
    buy_in = _buy_in(fee, settings.max_buy_in or None, offer.buy_in)
    require_funds(challenger, buy_in)
    await _require_room(context, challenger, opponent)
    now = await context.now()
    lasts_ms = _QUICK_LASTS_MS if _is_quick(settings) else DAY_MS
    sender, receiver = (Party(one.id, "", one.automated) for one in (challenger, opponent))
    challenge = Challenge(id, sender, receiver, settings, fee, buy_in, now, now + lasts_ms, "open", None)
    stored = Stored(challenge, {challenger.id: offer.commitment}, address)
    usage.charge(len(json.encode(stored)))
    await document(context, id).update(lambda found: found or stored)
    await _list(context, challenge)
    return challenge


async def read(context: Context, player: str, id: str) -> Challenge:
    return _as_of(_own(await document(context, id).read(), player).challenge, await context.now())


async def of_player(context: Context, player: str, omissions: Omissions) -> list[Challenge]:
    """The challenges from and to a player that are open or were lately answered, oldest first."""

    if not (listed := await _listing(context, player).read()):
        return []
    found, now = (
        await omissions.read_each(listed, lambda id: document(context, id).read()),
        await context.now(),
    )
    current = (stored.challenge for stored in found if stored.challenge.expires_at > now)
    return [await named(context, one) for one in sorted(current, key=lambda challenge: challenge.created_at)]


async def named(context: Context, challenge: Challenge) -> Challenge:
    """The challenge with its players' present names. They aren't stored with it."""
    people = await labels.of(context, (challenge.challenger.id, challenge.opponent.id))
    challenger, opponent = (
        Party(one.id, people.name(one.id), one.bot or people.is_bot(one.id))
        for one in (challenge.challenger, challenge.opponent)
    )
    return replace(challenge, challenger=challenger, opponent=opponent)


def nameless_settings(challenge: Challenge) -> Settings:
    """The settings, without the name "Ann v Bob" that an earlier release gave the table."""
    settings, parties = challenge.settings, (challenge.challenger, challenge.opponent)
    generated = " v ".join(shortened(party.name, 30) for party in parties)
    if not (challenge.challenger.name and name_key(settings.name or "") == name_key(generated)):
        return settings
    return replace(settings, name=next((one.name for one in games() if one.id == settings.game), None))


async def refuse(context: Context, player: str, id: str) -> Challenge:
    """Declines a challenge, or cancels it if `player` sent it."""

    def refused(stored: Stored) -> Stored:
        status = "cancelled" if player == stored.challenge.challenger.id else "declined"
        if stored.challenge.status != status:
            require_open(stored.challenge)
        return amended(stored, status=status)

    challenge = (await update(context, player, id, refused)).challenge
    if challenge.status == "declined":
        news = News(await context.now(), id, "challenge_declined", "declined your challenge.", subject=player)
        with suppress(Unavailable):  # no seat or ISK depends on it
            await notices.post(context, challenge.challenger.id, news)
    return challenge


async def refuse_all(context: Context, player: str, omissions: Omissions, other: str | None = None) -> None:
    """Cancels or declines all the player's open challenges, or only those from and to `other`."""
    for challenge in await of_player(context, player, omissions):
        if challenge.status == "open" and other in (None, challenge.challenger.id, challenge.opponent.id):
            with omissions, suppress(Refusal):
                await refuse(context, player, challenge.id)


async def cancel_sent(context: Context, player: str) -> None:
    """Cancels the open challenges that the player sent, in the shards that are up."""
    for challenge in await _open(context, player):
        if challenge.challenger.id == player:
            with Omissions(context.database), suppress(Refusal):
                await refuse(context, player, challenge.id)


async def forget(context: Context, player: str) -> None:
    """Takes an erased player's address out of their challenges, and any name. It searches every challenge."""

    def change(stored: Stored | None) -> Stored | None:
        if not stored or player not in (stored.challenge.challenger.id, stored.challenge.opponent.id):
            return stored
        was = stored.challenge
        # An earlier release stored the players' names, and named the table after them.
        challenger, opponent = (replace(one, name="") for one in (was.challenger, was.opponent))
        stored = amended(stored, challenger=challenger, opponent=opponent, settings=nameless_settings(was))
        if is_unseated(stored):
            return stored  # its table is being made from the rest
        stored = amended(stored, settings=replace(was.settings, name=was.settings.game))
        return replace(stored, address=None) if player == challenger.id else stored

    async for key in context.database.scan("croupier:{*}:challenge:*"):
        await pace()
        await document(context, key.rpartition(":")[2]).update(change)
    await _listing(context, player).update(lambda _: {})


async def cancel_quick(context: Context, player: str) -> None:
    """Cancels the open challenges that the player sent for a game with a quick clock."""
    for challenge in await _open(context, player):
        if challenge.challenger.id == player and _is_quick(challenge.settings):
            with suppress(Refusal):  # it has just been answered
                await refuse(context, player, challenge.id)


def _is_quick(settings: Settings) -> bool:
    return settings.turn_ms is not None and settings.turn_ms < _SLOW_TURN_MS


async def _opponent(context: Context, challenger: Wallet, name: str) -> Wallet:
    if (opponent := await names.find(context, name)) is None:
        raise NotFound("Nobody has that name.")
    if opponent.id == challenger.id:
        raise Malformed("invalid_request", "You can't challenge yourself.")
    await mutes.require_welcome(context, challenger.id, opponent.id, "opponent")
    if opponent.banned:
        raise mutes.unavailable_as("opponent")
    return opponent


async def _require_room(context: Context, challenger: Wallet, opponent: Wallet) -> None:
    sent = [one for one in await _open(context, challenger.id) if one.challenger.id == challenger.id]
    name = await labels.name_of(context, opponent.id)
    if any(one.opponent.id == opponent.id for one in sent):
        raise Refusal("already_challenged", f"{name} has yet to answer your last challenge.")
    if len(sent) >= MOST_OPEN:
        raise Refusal("too_many_challenges", f"{MOST_OPEN} of your challenges are open. Cancel one.")
    # Count in the opponent's list, since a challenger could push old challenges out of their own.
    listed = await of_player(context, opponent.id, Omissions(context.database))
    received = [one for one in listed if one.opponent.id == opponent.id]
    if sum(one.status == "open" for one in received) >= MOST_OPEN:
        raise Refusal("too_many_challenges", f"{name} has {MOST_OPEN} challenges to answer.")
    refused = [one for one in received if one.status in ("declined", "cancelled")]
    if sum(one.challenger.id == challenger.id for one in refused) >= MOST_REFUSED:
        raise Refusal(
            "too_many_challenges",
            f"Your last {MOST_REFUSED} challenges to {name} came to nothing. Try again in ten minutes.",
        )


async def _open(context: Context, player: str) -> list[Challenge]:
    """A player's open challenges, in the shards that are up."""
    found = await of_player(context, player, Omissions(context.database))
    return [one for one in found if one.status == "open"]


async def _random_id(context: Context) -> str:
    """An id for which the shards of both the challenge and its future table are up."""
    return await ids.random_id(context, lambda id: (document(context, id).key.shard, TABLES.stream(id).shard))


def _for_two(settings: Settings, *players: Wallet) -> Settings:
    if settings.seats not in (None, 2) or settings.invited:
        raise Malformed(
            "invalid_request", "A challenge is for the two of you. Leave out `seats` and `invited`."
        )
    settings = replace(settings, seats=2, invited=tuple(player.id for player in players))
    settings = completed(settings, offered(settings.game))
    if len(json.encode(settings)) > LARGEST_SETTINGS_BYTES:
        raise Malformed(
            "invalid_request", "Those options are too large for a challenge. Make a table instead."
        )
    return settings


def _buy_in(fee: int, most: int | None, asked: int | None) -> int:
    buy_in = max(USUAL_BUY_IN, 2 * fee) if asked is None else asked
    if buy_in < fee:
        raise Refusal("buy_in_too_small", f"A game would cost {fee:,} ISK to enter.")
    if most and asked and asked > most:
        raise Refusal("buy_in_too_large", f"No buy-in there may pass {most:,} ISK.")
    return min(buy_in, most or buy_in)


def require_funds(player: Wallet, buy_in: int) -> None:
    if player.balance < buy_in:
        raise Refusal("insufficient_funds", f"That takes {buy_in:,} ISK, and you have {player.balance:,}.")


def require_open(challenge: Challenge) -> None:
    if challenge.status != "open":
        was = "has" if challenge.status == "expired" else "was"
        raise Refusal("challenge_closed", f"That challenge {was} {challenge.status}.")


def _as_of(challenge: Challenge, now: int) -> Challenge:
    has_expired = challenge.status == "open" and challenge.expires_at <= now
    return replace(challenge, status="expired") if has_expired else challenge


def _own(stored: Stored | None, player: str) -> Stored:
    if stored is None or player not in (stored.challenge.challenger.id, stored.challenge.opponent.id):
        raise NotFound("You have no such challenge.")
    return stored


def amended(stored: Stored, **changes: object) -> Stored:
    return replace(stored, challenge=replace(stored.challenge, **changes))


async def update(context: Context, player: str, id: str, change: Callable[[Stored], Stored]) -> Stored:
    """Atomically changes one of the player's challenges, and tells both players' feeds."""
    now = await context.now()

    def changed(found: Stored | None) -> Stored:
        before = _own(found, player)
        after = change(replace(before, challenge=_as_of(before.challenge, now)))
        return after if after == before else amended(after, expires_at=now + _ANSWER_SHOWN_MS)

    stored = _own(await document(context, id).update(changed), player)
    # A shard that is down can be skipped, since its player's list has the challenge's id already.
    await _list(context, stored.challenge, Omissions(context.database))
    return stored


async def _list(context: Context, challenge: Challenge, omissions: Omissions | None = None) -> None:
    """Updates both players' lists of challenges, and tells their feeds."""
    now = await context.now()

    def change(listed: _Listing) -> _Listing:
        listed = listed | {challenge.id: (challenge.status == "open", challenge.expires_at)}
        live = sorted((item for item in listed.items() if item[1][1] > now), key=lambda item: item[1])
        return dict(live[-_MOST_LISTED:])

    for party in challenge.challenger, challenge.opponent:
        with omissions or nullcontext():
            await _listing(context, party.id).update(change)
            await accounts.announce(context, party.id)


def document(context: Context, id: str) -> Document[Stored | None]:
    key = Key.named(f"challenge:{id}")
    return Document(context.database, key, Stored, None, DAY_MS, lane=Lane.TRANSFER, due_at=seating_due_at)


def is_unseated(stored: Stored) -> bool:
    return stored.challenge.status == "accepted" and not stored.challenge.table


def answered_at(stored: Stored) -> int:
    return stored.challenge.expires_at - _ANSWER_SHOWN_MS


def seating_due_at(stored: Stored | None) -> int | None:
    if stored and is_unseated(stored):
        return answered_at(stored) + _REQUEST_SEATS_WITHIN_MS
    return None


def _listing(context: Context, player: str) -> Document[_Listing]:
    wallet = WALLETS.stream(player)
    return Document(context.database, wallet.beside("challenges"), _Listing, {}, DAY_MS)
