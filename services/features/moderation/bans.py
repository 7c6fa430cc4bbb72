"""What follows a ban: the player is taken out of every game, and let back in when the ban runs out."""

from contextlib import suppress

from engine.messages import OPERATOR, SERVICE, Order, Refusal, UnknownVersion
from engine.table.commands import ExpelPlayer
from engine.tournament.commands import Cancel, Disqualify
from engine.wallet import Wallet
from engine.wallet.commands import ConfirmBan, EndBan
from events.redis.keys import Stream
from events.store.batches import all_of
from events.store.omissions import Omissions
from services.features.matchmaking import challenges, seeks
from services.features.moderation import operator
from services.features.tournaments import listing
from services.platform import orders
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NotFound

_MOST_HOSTED = 1000


async def end_if_over(context: Context, found: StateAt[Wallet]) -> None:
    player, until = found.state.id, found.state.banned_until
    if until is not None and until <= (await context.clock.read(WALLETS.stream(player).shard)).now:
        await operator.note_ban(context, player, "")  # first, since nothing is due once the ban has ended
        with suppress(Refusal):  # the ban has just been changed or lifted
            await orders.to_wallet(context, player, Order(SERVICE, EndBan()))


async def enforce(context: Context, found: StateAt[Wallet]) -> None:
    """Takes a banned player out of everything. A step that fails stays due, and delays no other."""
    if (wallet := found.state).is_ban_pending:
        omissions = Omissions(context.database)
        with omissions, suppress(Refusal):  # a paired seek can't be cancelled, but seating will fail
            await seeks.end(context, wallet.id)
        await challenges.refuse_all(context, wallet.id, omissions)
        await cancel_unstarted(context, wallet.id, omissions)
        through = await _expel(context, wallet, omissions)
        omissions.raise_if_any()
        with suppress(Refusal):  # the ban was lifted, or a seat was taken meanwhile
            await orders.to_wallet(context, wallet.id, Order(SERVICE, ConfirmBan(through)))


async def _expel(context: Context, wallet: Wallet, omissions: Omissions) -> dict[str, int]:
    """Expels the player from each table and tournament. Returns their last records, by stream."""
    to_tell = {TABLES.stream(id): Order(SERVICE, ExpelPlayer(wallet.id)) for id in wallet.tables}
    to_tell |= {TOURNAMENTS.stream(id): Order(OPERATOR, Disqualify(wallet.id)) for id in wallet.tournaments}
    through: dict[str, int] = {}
    unknown: list[UnknownVersion] = []

    async def tell(stream: Stream) -> None:
        try:
            with omissions:
                with suppress(Refusal, NotFound):  # the player is out already
                    await orders.submit(context, context.committer(stream), stream.id, to_tell[stream])
                through[stream.name] = await context.reader.last_seq(stream)
        except UnknownVersion as error:
            unknown.append(error)

    await all_of(to_tell, tell)
    if unknown:
        raise unknown[0]
    return through


async def cancel_unstarted(context: Context, host: str, omissions: Omissions) -> None:
    """Cancels the tournaments that only this host can start, or they would hold fees for two weeks."""
    hosted = await listing.hosted_by(context, host, _MOST_HOSTED, omissions)
    for found in (await listing.read_all(context, hosted, omissions)).items:
        if found.state.status == "open" and found.state.terms.starts_at is None:
            with omissions, suppress(Refusal):
                await orders.submit(context, context.tournaments, found.state.id, Order(OPERATOR, Cancel()))
