"""Commands for a whole service: `rebuild`, `migrate`, `archive`, `rotate-key` and `forget-replicas`."""

from typing import Annotated

import typer

from services.cli.connected import DataDir, RedisUrl, connect
from services.cli.terminal import give_up, one_line, print_json, warn, warn_of_failures
from services.platform.settings import load

_MOST_SECONDS = 10**9


def rebuild(redis_url: RedisUrl = None, data_dir: DataDir = None) -> None:
    """Restore all derived data from the streams. Exit 0: done. 1: a stream failed. 2: no Redis."""
    from services.features.registry import FEATURES
    from services.platform.rebuild import rebuild

    with connect(redis_url, data_dir, "Rebuilding", writes=True) as (database, settings, progress, runner):
        report = runner.run(rebuild(database, FEATURES, progress, settings.archive_url))
    warn_of_failures("rebuild", report.failures)
    if report.absent:
        warn(
            f"streams that others name, and that can't be found: {report.absent:,}."
            " If they were archived, run this again with CROUPIER_ARCHIVE_URL."
        )
    print(
        f"Streams: {report.streams:,}. Failed: {len(report.failures):,}."
        f" Entries written: {report.written:,}. Removed: {report.removed:,}."
    )
    raise typer.Exit(1 if report.failures else 0)


def migrate(redis_url: RedisUrl = None, data_dir: DataDir = None) -> None:
    """Bring an earlier release's data up to date, as API nodes do at start. Exit 0: done. 2: no Redis."""
    from services.features.registry import MIGRATIONS, PROJECTIONS
    from services.platform.context import Context
    from services.platform.migrations import migrate

    with connect(redis_url, data_dir, "Migrating", writes=True) as (database, settings, _, runner):
        context = Context(settings, database, PROJECTIONS, serves_players=False, waits_for_archive=True)
        done = runner.run(migrate(context, MIGRATIONS))
    print(f"Migrated: {', '.join(done)}." if done else "Nothing needs migrating.")


def archive(
    redis_url: RedisUrl = None,
    data_dir: DataDir = None,
    older_than: Annotated[
        float, typer.Option(metavar="SECONDS", help="Leave play that finished less than this long ago.")
    ] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print what was moved as JSON.")] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Go on, though the archive lacks what was moved to it.")
    ] = False,
) -> None:
    """Move finished play to the archive now. Exit 0: done. 1: a stream failed. 2: no Redis or archive."""
    from services.platform.archiving.drain import drain

    if not 0 <= older_than <= _MOST_SECONDS:  # Typer's own range lets "nan" through
        raise typer.BadParameter(f"give seconds, from 0 to {_MOST_SECONDS}", param_hint="--older-than")
    with connect(redis_url, data_dir, "Archiving", writes=True) as (database, settings, progress, runner):
        report = runner.run(
            drain(database, progress, settings.archive_url, older_than_s=older_than, accept_loss=accept_loss)
        )
    warn_of_failures("archive", report.failures)
    if as_json:
        print_json(report)
    else:
        print(
            f"Moved to {one_line(report.archive)}. Streams: {report.streams:,}. Records: {report.records:,}."
            f" Segments: {report.segments:,}. Failed: {len(report.failures):,}."
        )
    raise typer.Exit(1 if report.failures else 0)


def rotate_key(redis_url: RedisUrl = None, data_dir: DataDir = None) -> None:
    """Sign receipts with a new key from now on. Earlier public keys stay published."""
    from events.store.keyring import Keyring

    if load().signing_key:
        give_up("CROUPIER_SIGNING_KEY is set, so change that and restart the API nodes instead")
    with connect(redis_url, data_dir, "Rotating", writes=True) as (database, _, _, runner):
        key = runner.run(Keyring(database).rotate())
    print(f"Receipts are now signed with the key {key.public.kid}.")


def forget_replicas(redis_url: RedisUrl = None) -> None:
    """Stop waiting for replicas that have been removed for good. A Cluster needs no such command."""
    from events.redis.keys import SHARDS

    with connect(redis_url, None, "Forgetting") as (database, _, _, runner):
        runner.run(database.topology.survey())
        if database.topology.lists_its_members:
            give_up("a Cluster lists its own replicas, so remove one with Redis's CLUSTER FORGET")
        runner.run(database.call(SHARDS[0], "DEL", SHARDS[0].replicas))
    print("From now on, Croupier waits only for the replicas that are attached, and any that join them.")
