"""Connects a command to a service's Redis or data folder. If it can't, the command exits with status 2."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from services.cli.terminal import give_up, one_line, progress_bar, warn_of_skipped_games
from services.platform.settings import Settings, StartupError, load

if TYPE_CHECKING:
    from asyncio import Runner

    from events.redis.database import Database
    from events.store.batches import Progress

# Typer isn't told these flags' environment variables, since either flag overrides both variables.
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


class Connected(NamedTuple):
    """What a command works with. Pass its coroutines to `runner.run`."""

    database: "Database"
    settings: Settings
    progress: "Progress"
    runner: "Runner"


@contextmanager
def connect(
    url: str | None,
    data_dir: Path | None,
    doing: str,
    *,
    writes: bool = False,
    restores: bool = False,
    announce: str = "",
) -> Iterator[Connected]:
    """Stays connected, and shows a progress bar labelled `doing`, until the block ends.

    With `writes`, each write waits for Redis's replicas, as the service's do. Without, a replica may be read.
    With `restores`, a half-restored Redis is accepted, and a missing data folder is made.
    `announce` begins a first line that says which Redis and archive are used.
    """
    import asyncio

    from events.redis.connection import Unavailable
    from events.redis.database import Database
    from events.redis.durability import HALF_RESTORED, Durability, Unsafe
    from events.store import copying
    from events.store.archive.errors import ArchiveUnavailable
    from services.platform.settings import redis_url

    warn_of_skipped_games()
    try:
        with ExitStack() as stack:
            settings = stack.enter_context(_store(url, data_dir, creates=restores))
            if announce:
                archive = settings.archive_url and f", with the archive {settings.archive_url}"
                print(one_line(f"{announce} the Redis at {redis_url.redacted(settings.redis_url)}{archive}"))
            bar, runner = stack.enter_context(progress_bar()), stack.enter_context(asyncio.Runner())
            task = bar.add_task(doing, total=None)
            # Unlike a node, a command accepts a Redis that could lose data, so that it can be backed up.
            durability = Durability(settings.replicas, allows_loss=True, is_restoring=restores)
            database = Database.at(settings.redis_url, durability if writes else None, any_role=not writes)
            stack.callback(lambda: runner.run(database.close()))
            if not restores and runner.run(copying.restore_under_way(database)):
                raise Unsafe(HALF_RESTORED)
            yield Connected(database, settings, lambda n, of: bar.update(task, completed=n, total=of), runner)
    except (StartupError, ArchiveUnavailable) as error:
        give_up(str(error))
    except Unavailable as error:
        cause = str(error).partition(" script: ")[0]  # Redis adds the Lua script's hash, which is no help
        give_up(f"can't use Redis at {redis_url.redacted(settings.redis_url)}: {cause}")


@contextmanager
def _store(url: str | None, data_dir: Path | None, creates: bool) -> Iterator[Settings]:
    """Yields settings with the URLs of the Redis and archive that the flags, or else the variables, name."""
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
    folder = folders.data_folder(Path(named) if named else None)
    with data_folder.opened(settings, folder, create=creates) as own:
        yield own
