"""Runs a command against a service's Redis, with a progress bar. Without Redis, it exits with 2."""

import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn, TypeVar

import typer

from services.cli.terminal import one_line, warn_of_skipped_games
from services.runtime.settings import StartupError, load

if TYPE_CHECKING:
    from events.redis.database import Database
    from services.audit.ledger.books import Progress

Outcome = TypeVar("Outcome")

NO_REDIS = 2


def run(
    url: str | None, doing: str, work: "Callable[[Database, Progress, str], Awaitable[Outcome]]"
) -> Outcome:
    import asyncio

    from events.redis.connection import Unavailable
    from events.redis.database import Database
    from events.store.archive.errors import ArchiveUnavailable
    from services.runtime import redis_checks, redis_url

    async def connected(progress: "Progress") -> Outcome:
        database = Database.at(settings.redis_url, any_role=True)
        try:
            return await work(database, progress, settings.archive_url)
        finally:
            await database.close()

    warn_of_skipped_games()
    try:
        settings = load(redis_url=url)
        redis_url.require(settings)
        redis_url.check(settings)
        redis_checks.refuse_if_misconfigured(settings.redis_url)
        with _bar(doing) as progress:
            return asyncio.run(connected(progress))
    except (StartupError, ArchiveUnavailable) as error:
        give_up(str(error))  # not with the usual status 1, which here is a verdict
    except Unavailable as error:
        give_up(f"can't use Redis at {redis_url.redacted(settings.redis_url)}: {error}")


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
