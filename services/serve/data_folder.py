"""Lets a command other than `serve` use the Redis and the archive in a data folder."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec.structs import replace

from services.platform.settings import Settings, StartupError
from services.serve import folders, redis_server, supervisor


@contextmanager
def opened(settings: Settings, folder: Path, *, create: bool = False) -> Iterator[Settings]:
    """Yields settings with the folder's URLs. Runs Redis there meanwhile, unless `serve` is doing so."""
    if not (create or redis_server.has_run_in(folder)):
        raise StartupError(
            f"there is no Croupier data in {folder}; give the data folder with --data-dir,"
            " or the service's Redis with --redis-url"
        )
    with ExitStack() as held:
        if not (url := redis_server.running_in(folder)):
            redis, url = held.enter_context(redis_server.prepare(folder, redis_server.OWN_SOCKET_NAME))
            held.enter_context(supervisor.running(redis))
        # Redis records an archive's URL too, but in a copied folder that URL leads to the original's archive.
        if not settings.archive_url:
            settings = replace(settings, archive_url=folders.make_archive(folder))
        yield replace(settings, redis_url=url)
