"""The commands that the operator and moderators send to a table as staff. Each is recorded as an act."""

from starlette.requests import HTTPConnection

from engine.messages import OPERATOR, Command, Forbidden
from engine.table import Table
from engine.table.commands import Close, Kick, Unlist
from engine.wallet import Wallet
from services.features.accounts import acts, moderators
from services.features.accounts.acts import Cause
from services.features.accounts.callers import operator_wallet, require_staff
from services.features.tables import tables
from services.platform.commit.stream_type import StateAt
from services.platform.context import Context
from services.platform.http.requests import context_of

FOR_MODERATORS = (Close, Unlist)


async def is_moderating(context: Context, table_id: str, player: Wallet, command: Command) -> bool:
    """Whether a player sends this command as a moderator. A host closes their own table as its host."""
    if not await moderators.includes(context, player.id):
        return False
    table = (await context.tables.read(table_id)).state
    return not (isinstance(command, Close) and table.is_hosted and table.host == player.id)


async def send(
    request: HTTPConnection, table_id: str, command: Command, reason: str | None
) -> StateAt[Table]:
    """Commits the command. The table's log says `operator` for a moderator too, and the act says who."""
    context, by = context_of(request), await require_staff(request)
    before = (await context.tables.read(table_id)).state
    if by != OPERATOR and isinstance(command, Close):
        await _require_impartial(context, before, by)
    after = await tables.submit(context, table_id, operator_wallet(context), command)
    kicked = before.seats.get(command.seat) if isinstance(command, Kick) else None
    await acts.record(
        context,
        by,
        f"{command.TYPE}_table" if isinstance(command, FOR_MODERATORS) else command.TYPE,
        player=kicked.player if kicked else None,
        table=table_id,
        reason=reason,
        cause=Cause(after.state.at, after.head.hash),
    )
    return after


async def _require_impartial(context: Context, table: Table, moderator: str) -> None:
    """Closing a table can void its game or end its match, which a moderator must not gain by."""
    if table.seat_of(moderator):
        raise Forbidden("not_operator", "You have a seat here, so another moderator must close this table.")
    if table.match and (await context.tournaments.read(table.match.tournament)).state.is_still_in(moderator):
        raise Forbidden("not_operator", "You play in this tournament, so other staff must close this table.")
    if table.is_paused_by_operator:
        raise Forbidden("not_operator", "The operator has paused this table, so only they can close it.")
