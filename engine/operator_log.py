"""The operator's log: one stream of the acts that belong to no table, tournament or wallet.

Each commit is one record that needs no earlier one, so the stream's state is only the time of the latest.
"""

from msgspec import Struct

from engine.messages import Event


class GamesAnnulled(Event, frozen=True):
    """Games no longer count for ratings: one `game` at a `table`, or all that a `player` had finished."""

    at: int
    reason: str
    table: str | None = None
    game: int | None = None
    player: str | None = None
    key: str | None = None
    """The operator's idempotency key."""


class ServiceRestored(Event, frozen=True):
    """The service was restored from a backup."""

    at: int
    backup_at: int
    """When the backup was taken."""
    kept: int
    """How many of the journal's entries the backup held."""


ALL: tuple[type[Event], ...] = (GamesAnnulled, ServiceRestored)


class OperatorLog(Struct, frozen=True):
    at: int = 0


def evolve(_: OperatorLog | None, event: Event) -> OperatorLog:
    if not isinstance(event, GamesAnnulled | ServiceRestored):
        raise TypeError(f"{event.TYPE} can't be in the operator's log")
    return OperatorLog(event.at)
