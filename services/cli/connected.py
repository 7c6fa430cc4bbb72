"""Runs a command on a service's Redis or data folder, with a progress bar. If it can't, it exits with 2."""

import os
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn, TypeVar

import typer

from services.cli.terminal import one_line, warn_of_skipped_games
from services.platform.settings import Settings, StartupError, load

if TYPE_CHECKING:
    from events.redis.database import Database
    from events.store.batches import Progress

Outcome = TypeVar("Outcome")

NO_REDIS = 2

# Neither names its variable to Typer, since a flag must win over the other's variable too.
RedisUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="The service's Redis. Default: CROUPIER_REDIS_URL.")
]
DataDir = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="Or the data folder of `serve`. Default: CROUPIER_DATA_DIR, or serve's own default.",
    ),
]


def run(
    url: str | None,
    data_dir: Path | None,
    doing: str,
    work: "Callable[[Database, Progress, Settings], Awaitable[Outcome]]",
    *,
    writes: bool = False,
    restores: bool = False,
    announce: str = "",
) -> Outcome:
    """Gives what `work` returns.

    Work that `writes` waits for Redis's replicas, as the service does. Other work may read from a replica.
    Only work that `restores` may use a half-restored Redis, or make a data folder. With `announce`, it first
    prints those words, and which store it has found.
    """
    import asyncio

    from events.redis.connection import Unavailable
    from events.redis.database import Database
    from events.redis.durability import HALF_RESTORED, Durability, Unsafe
    from events.store import copying
    from events.store.archive.errors import ArchiveUnavailable
    from services.platform.settings import redis_url

    async def connected(progress: "Progress") -> Outcome:
        # Unlike a node, a command may use a Redis that can forget: it may be the way off that Redis.
        durability = (
            Durability(settings.replicas, allows_loss=True, is_restoring=restores) if writes else None
        )
        database = Database.at(settings.redis_url, durability, any_role=not writes)
        try:
            if not restores and await copying.restore_under_way(database):
                raise Unsafe(HALF_RESTORED)
            return await work(database, progress, settings)
        finally:
            await database.close()

    warn_of_skipped_games()
    try:
        with _store(url, data_dir, creates=restores) as settings:
            if announce:
                archive = settings.archive_url and f", with the archive {settings.archive_url}"
                print(one_line(f"{announce} the Redis at {redis_url.redacted(settings.redis_url)}{archive}"))
            with _bar(doing) as progress:
                return asyncio.run(connected(progress))
    except (StartupError, ArchiveUnavailable) as error:
        give_up(str(error))  # not with the usual status 1, which here is a verdict
    except Unavailable as error:
        cause = str(error).partition(" script: ")[0]  # which of our scripts met it is no help to anyone
        give_up(f"can't use Redis at {redis_url.redacted(settings.redis_url)}: {cause}")


@contextmanager
def _store(url: str | None, data_dir: Path | None, creates: bool) -> Iterator[Settings]:
    """Gives settings whose URLs lead to the store that the flags, or else the variables, name."""
    from services.platform.settings import redis_checks, redis_url
    from services.serve import data_folder, folders

    if url and data_dir:
        raise typer.BadParameter("give this or --redis-url, not both", param_hint="--data-dir")
    settings = load(redis_url=url)
    if settings.redis_url and not data_dir:
        redis_url.check(settings)
        redis_checks.refuse_if_misconfigured(settings.redis_url)
        yield settings
        return
    named = data_dir or os.environ.get("CROUPIER_DATA_DIR")
    with data_folder.opened(
        settings, folders.data_folder(Path(named) if named else None), create=creates
    ) as own:
        yield own


def give_up(why: str) -> NoReturn:
    print(f"croupier: {one_line(why)}", file=sys.stderr)
    raise typer.Exit(NO_REDIS)


@contextmanager
def _bar(doing: str) -> "Iterator[Progress]":
    from rich import progress
    from rich.console import Console

    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    with progress.Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
