"""What mutes and reports hold about one player, for their download and for erasure."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from services.features.accounts import accounts
from services.features.moderation import reports
from services.platform.context import Context


class ReportMade(Struct, frozen=True):
    """A report that you made about `player`, in your own words."""

    at: int
    player: str
    text: str
    table: str | None


class ReportReceived(Struct, frozen=True):
    """A report about you. `message` is what you said. The reporter and their words are left out."""

    at: int
    table: str | None
    message: str | None


class MutesAndReports(Struct, frozen=True):
    """Whom you have muted, whether you are silenced, and the reports that staff have yet to dismiss."""

    muted: Sequence[str]
    silenced: bool
    reports_made: Sequence[ReportMade]
    reports_received: Sequence[ReportReceived]


async def export(context: Context, player: str) -> MutesAndReports:
    account, pending = await accounts.of(context, player).read(), await reports.pending(context).read()
    made = [ReportMade(one.made_at, one.about, one.text, one.table) for one in pending if one.by == player]
    received = [
        ReportReceived(one.made_at, one.table, one.message.text if one.message else None)
        for one in pending
        if one.about == player
    ]
    return MutesAndReports(account.muted, account.silenced, made, received)


async def forget(context: Context, player: str) -> None:
    """Removes the player's mutes, and the reports by them and about them. It is safe to repeat."""
    await accounts.of(context, player).update(lambda account: replace(account, muted=()))
    await reports.forget_player(context, player)
