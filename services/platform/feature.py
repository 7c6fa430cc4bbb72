"""What a feature declares about itself. docs/add-a-feature.md has an example."""

from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from services.platform.commit.projection import Outbox, Projection
from services.platform.context import Context
from services.platform.journal.consumer import Consumer
from services.platform.migrations import Migration
from services.platform.work.kinds import Work


@dataclass
class Rebuilt:
    """The report of a rebuild: how many streams were read, and how many entries written and removed."""

    streams: int = 0
    written: int = 0
    removed: int = 0
    absent: int = 0
    """How many streams are named by other streams, but are neither in Redis nor in the archive."""
    failures: dict[str, str] = field(default_factory=dict)
    """Why each of these streams couldn't be restored."""


@dataclass(frozen=True, kw_only=True)
class Feature:
    """All that the API, the worker, `rebuild` and backups know of a feature."""

    routes: Sequence[str] = ()
    """Modules that each have a `router`. They are given by name, so that only an API node loads FastAPI."""
    gate: str | None = None
    """A module that is a `RequestGate`: it may refuse any request or socket, before the route runs."""
    projections: Sequence[Projection[Any]] = ()
    """Read models that every commit keeps up to date."""
    outboxes: Sequence[Outbox[Any]] = ()
    """Messages that commits leave for one of the feature's routines."""
    consumers: Sequence[Consumer[Any]] = ()
    """Read models that workers keep up to date from the journal, in the order of the whole service."""
    work: Sequence[Work] = ()
    """What workers do when a stream, a document or a routine falls due."""
    api_tasks: Sequence[Callable[[Context], Coroutine[Any, Any, None]]] = ()
    """What each API node runs in the background."""
    migrations: Sequence[Migration] = ()
    derived_keys: Mapping[str, str] = field(default_factory=dict)
    """The Redis type of each family of keys that `rebuild` restores. Backups leave these out."""
    transient_keys: Sequence[str] = ()
    """Other families of keys that backups leave out. Every key of any further family is backed up."""
    rebuild: Callable[[Context, Rebuilt], Awaitable[None]] | None = None
    """Restores what the feature derives besides its projections. It runs after those have been rebuilt."""


def projections_of(features: Iterable[Feature]) -> list[Projection[Any]]:
    return [projection for feature in features for projection in feature.projections]
