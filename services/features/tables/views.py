"""A table's view, with the time by which clients set their clocks."""

from engine.table import Table, viewing
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.context import Context


def view_at(after: StateAt[Table], viewer: str | None, now: int) -> viewing.View:
    """A view dated `now`, or at its last record if this node's clock is behind that."""
    return viewing.view(after.state, viewer, after.head.hash, max(now, after.state.at))


def current_view(context: Context, after: StateAt[Table], viewer: str | None) -> viewing.View:
    return view_at(after, viewer, context.clock.now(TABLES.stream(after.state.id).shard))
