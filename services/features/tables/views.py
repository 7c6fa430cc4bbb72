"""A table's view, with its players' present names and the time by which clients set their clocks."""

from engine.table import Table, naming, viewing
from engine.table.labels import Labels
from services.features.accounts import labels
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.context import Context


def view_at(after: StateAt[Table], viewer: str | None, now: int, people: Labels) -> viewing.View:
    """A view dated `now`, or at its last record if this node's clock is behind that."""
    return viewing.view(after.state, viewer, after.head.hash, max(now, after.state.at), people)


async def labels_at(context: Context, table: Table) -> Labels:
    return await labels.of(context, naming.people_at(table))


def view_now(context: Context, after: StateAt[Table], viewer: str | None, people: Labels) -> viewing.View:
    return view_at(after, viewer, context.clock.now(TABLES.stream(after.state.id).shard), people)


async def current_view(context: Context, after: StateAt[Table], viewer: str | None) -> viewing.View:
    return view_now(context, after, viewer, await labels_at(context, after.state))


async def name_of(context: Context, table: Table) -> str:
    """What the table is called now."""
    is_plain = not table.ruleset.may_be_named_after_players
    return (
        table.settings.name or "" if is_plain else naming.table_name(table, await labels_at(context, table))
    )
