"""Accepting a challenge, and seating its two players."""

from msgspec.structs import replace

from engine.messages import Forbidden, Refusal
from engine.table.settings import Settings
from engine.wallet import Wallet
from services.features.accounts import accounts, labels
from services.features.matchmaking import challenges, seating, seeks
from services.features.matchmaking.challenges import Challenge, Stored, amended, is_unseated
from services.features.matchmaking.seating import CannotSit, Entry
from services.features.notices import notices
from services.features.notices.notices import News
from services.platform.commit import usage
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.feature import Rebuilt
from services.platform.limits import capacity


async def accept(context: Context, player: Wallet, id: str, commitment: str | None) -> Challenge:
    """Accepts a challenge, and seats both players. If this process dies meanwhile, a worker finishes it."""

    def accepted(stored: Stored) -> Stored:
        if not _needs_accepting(stored.challenge, player):
            return stored
        commitments = stored.commitments | {player.id: commitment}
        return replace(amended(stored, status="accepted"), commitments=commitments)

    if _needs_accepting(challenge := await challenges.read(context, player.id, id), player):
        await _make_way(context, challenge)
    await challenges.update(context, player.id, id, accepted)
    if failure := await seat_players(context, id):
        raise _cannot_sit(await labels.name_of(context, failure.player))
    challenge = await challenges.read(context, player.id, id)
    if not challenge.table:  # a worker tried first, and a player couldn't be seated
        raise _cannot_sit("One of you")
    return challenge


async def seat_players(context: Context, id: str) -> CannotSit | None:
    """Makes an accepted challenge's table, unless it has one. If a player can't sit, it is cancelled."""
    stored = await challenges.document(context, id).read()
    if not (stored and is_unseated(stored)):
        return None
    challenge = stored.challenge
    parties = challenge.challenger.id, challenge.opponent.id
    entries = [Entry(party, challenge.buy_in, stored.commitments[party]) for party in parties]
    failure = await seating.seat_together(
        context,
        id,
        await _settings_for(context, challenge),
        entries,
        stored.address,
        challenges.answered_at(stored),
    )
    await _tell_an_absent_challenger(context, stored, failure)
    outcome = {"status": "cancelled"} if failure else {"table": id}
    await challenges.update(
        context, parties[0], id, lambda now: amended(now, **outcome) if is_unseated(now) else now
    )
    return failure


async def _settings_for(context: Context, challenge: Challenge) -> Settings:
    """They name no player, unless an earlier release made the table and died before seating them."""
    settings = challenges.nameless_settings(challenge)
    if settings != challenge.settings and await context.reader.last_seq(TABLES.stream(challenge.id)):
        return (await context.tables.at(challenge.id, 1)).state.settings
    return settings


async def _tell_an_absent_challenger(context: Context, stored: Stored, failure: CannotSit | None) -> None:
    challenge, at = stored.challenge, challenges.answered_at(stored)
    if failure:
        text = "accepted your challenge, but one of you couldn't sit down, so it was cancelled."
        news = News(at, challenge.id, "challenge_cancelled", text, subject=challenge.opponent.id)
    elif await accounts.is_connected(context, challenge.challenger.id):
        return  # their feed takes them to the table
    else:
        text = f"accepted your challenge, and you sat down with {challenge.buy_in:,} ISK."
        news = News(at, challenge.id, "challenge_accepted", text, challenge.id, subject=challenge.opponent.id)
    await notices.post(context, challenge.challenger.id, news)


async def reschedule_all(context: Context, _: Rebuilt) -> None:
    """Restores the due time of every accepted challenge that has no table yet."""
    async for key in context.database.scan("croupier:{*}:challenge:*"):
        found = challenges.document(context, key.rpartition(":")[2])
        if challenges.seating_due_at(await found.read()):
            await found.reschedule()


def _needs_accepting(challenge: Challenge, player: Wallet) -> bool:
    """False if the player has accepted the challenge already. Raises if they can't accept it."""
    if player.id != challenge.opponent.id:
        raise Forbidden("not_challenged", "Only the player whom you challenged can accept.")
    if challenge.status == "accepted":
        return False
    challenges.require_open(challenge)
    challenges.require_funds(player, challenge.buy_in)
    return True


async def _make_way(context: Context, challenge: Challenge) -> None:
    """Ends both players' seeks, unless the challenge's table plainly can't be made.

    This comes before the acceptance is stored. So whichever process dies, no worker can pair a player whom
    the challenge will seat.
    """
    await capacity.require_room(context, TABLES.stream(challenge.id))
    usage.charge(0)
    challenger = (await context.wallets.read(challenge.challenger.id)).state
    if challenger.balance < challenge.buy_in:
        now = await challenges.update(context, challenger.id, challenge.id, _cancelled_if_open)
        if now.challenge.status == "cancelled":
            raise _cannot_sit(await labels.name_of(context, challenger.id))
        return  # another request has just answered it, and may have taken the buy-in
    people = [party.id for party in (challenge.challenger, challenge.opponent) if not party.bot]
    await seeks.end_for_challenge(context, people)


def _cancelled_if_open(stored: Stored) -> Stored:
    return amended(stored, status="cancelled") if stored.challenge.status == "open" else stored


def _cannot_sit(who: str) -> Refusal:
    return Refusal("cannot_sit", f"{who} can't sit down just now.")
