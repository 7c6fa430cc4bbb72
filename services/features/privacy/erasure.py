"""Erases an account. One commit to the wallet ends its logins, and keeps the rest due until it is done.

The request tries every step at once. A worker then goes over them all again, which also catches whatever
the player's last requests stored meanwhile.
"""

from contextlib import suppress

import structlog

from engine.messages import SERVICE, Order, Refusal
from engine.wallet import Wallet
from engine.wallet.commands import ConfirmErasure, Erase
from events.store.omissions import Omissions
from services.features.accounts import acts, directory, expiry, moderators, name_claims
from services.features.chat import chat
from services.features.matchmaking import challenges
from services.features.moderation import reports
from services.features.notices import announcements, notices
from services.features.privacy import leaving
from services.features.wallets.transfers import LEFT_TO_A_WORKER
from services.platform import orders
from services.platform.commit.stream_type import StateAt
from services.platform.context import Context
from services.platform.work.kinds import NotYet

_RETRY_MS = 60_000

log = structlog.get_logger()


async def begin(context: Context, player: str, by: str) -> Wallet:
    """Ends the account for good. From here on, a worker finishes the erasure whichever process dies."""
    wallet = (await orders.to_wallet(context, player, Order(by, Erase()))).after.state
    log.info("player_erased", player=player)
    return wallet


async def hasten(context: Context, wallet: Wallet) -> None:
    """Does as much of the worker's job as can be done now."""
    with suppress(*LEFT_TO_A_WORKER):
        await _carry_out(context, wallet)


async def finish(context: Context, found: StateAt[Wallet]) -> None:
    """A wallet's due work."""
    if (wallet := found.state).is_erasure_pending:
        if (through := await _carry_out(context, wallet)) is None:
            raise NotYet(_RETRY_MS)
        with suppress(Refusal):  # another worker came first, or a seat was taken meanwhile
            await orders.to_wallet(context, wallet.id, Order(SERVICE, ConfirmErasure(through)))


async def _carry_out(context: Context, wallet: Wallet) -> dict[str, int] | None:
    """Returns what `leaving.leave_everything` does. A seat that can't be left yet delays no deletion."""
    omissions = Omissions(context.database)
    # The name goes first, so that no update about the leaving shows it, and no further notice is posted.
    await expiry.delete_account(context, wallet.id, leaving=directory.ERASED)
    try:
        through = await leaving.leave_everything(context, wallet, omissions)
    finally:
        await _delete_personal_data(context, wallet.id, omissions)
    omissions.raise_if_any()
    return through


async def _delete_personal_data(context: Context, player: str, omissions: Omissions) -> None:
    await moderators.set_moderator(context, player, False)
    for forget in (
        notices.forget,
        announcements.forget_reader,
        reports.forget_player,
        acts.forget,
        chat.forget,
        challenges.forget,
    ):
        with omissions:
            await forget(context, player)
    with omissions:
        await name_claims.withdraw_all(context.database, player)
