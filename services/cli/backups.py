"""`croupier backup` and `croupier restore`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from services.cli.connected import DataDir, RedisUrl, connect
from services.cli.terminal import give_up, one_line, warn, warn_of_failures

if TYPE_CHECKING:
    from services.features.backups.files import File
    from services.features.backups.restoring import Restored

_NICENESS = 10

_UNDONE = """
Whatever the old service did after {when} is undone:
- Moves, games, grants, new tables and new players are gone.
- Sessions: those begun since are gone, and those ended since work again, even revoked ones.
- Passwords and recovery codes are the ones that players had then.
- Bans, silences and mutes are as they were then, so a player who was banned since is back in.
- Moderators who were removed since are moderators again, and invitations revoked or used since work again.
- Players who were erased since are back, with their names, unless a later backup in this folder knew of it.
- Signing keys made since are gone, and receipts that they signed no longer check against the published keys.
Make any bans, erasures, removals, revocations and key rotations again. Tell your players: a receipt that
one of them kept from after that time now proves that history changed."""


def backup(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Where backups are kept. It is made if need be.")
    ],
    redis_url: RedisUrl = None,
    data_dir: DataDir = None,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Go on, though streams are unreadable or gone.")
    ] = False,
) -> None:
    """Back up a running or stopped service. Exit 0: done. 1: a stream is damaged. 2: it can't be done."""
    os.nice(_NICENESS)  # before the slow imports, since play on this machine comes first

    from services.features.backups.taking import take

    folder = folder.expanduser()
    with _explained(f"can't write a backup to {folder}"):
        connection = connect(redis_url, data_dir, "Backing up", announce="Backing up")
        with connection as (database, settings, progress, runner):
            taken = runner.run(
                take(database, folder, progress, settings.archive_url, accept_loss=accept_loss)
            )
    warn_of_failures("back up", taken.failures)
    if taken.file is None:
        warn("no backup was made. To make one without those, add --accept-loss")
        raise typer.Exit(1)
    print(f"Backup {taken.file.number} is in {one_line(str(taken.file.path))}")
    print(
        f"Streams: {taken.streams:,}. Records: {taken.records:,}, of which new: {taken.new_records:,}."
        f" Documents: {taken.documents:,}. Size: {taken.file.path.stat().st_size / 1e6:,.2f} MB."
    )


def restore(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The folder that `backup` wrote to.")],
    redis_url: RedisUrl = None,
    data_dir: DataDir = None,
    number: Annotated[
        int | None, typer.Option("--backup", metavar="N", help="Which backup. Default: the latest.")
    ] = None,
    lost_segments: Annotated[
        bool,
        typer.Option(
            "--lost-segments", help="Only put back what a service's archive has lost. It may be running."
        ),
    ] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Finish, though the games of some tables aren't installed.")
    ] = False,
) -> None:
    """Restore into an empty Redis or a new data folder. Exit 0: done. 1: a stream failed. 2: it can't."""
    from services.features.backups.restoring import chosen, restore

    folder = folder.expanduser()
    with _explained(f"can't restore from {folder}"):
        backups = chosen(folder, number)
        if lost_segments:
            _refill(backups, redis_url, data_dir)
        connection = connect(
            redis_url, data_dir, "Restoring", announce="Restoring into", writes=True, restores=True
        )
        with connection as (database, settings, progress, runner):
            restored = runner.run(restore(database, settings, backups, progress, accept_loss=accept_loss))
    warn_of_failures("restore", restored.failures)
    if not restored.is_finished:
        advice = "Mend that and run it again; or add --accept-loss, which leaves those as the backup has them"
        warn(f"the restore is unfinished. {advice}")
        raise typer.Exit(1)
    _show(restored)


def _refill(backups: "list[File]", redis_url: str | None, data_dir: Path | None) -> NoReturn:
    from services.features.backups.refilling import refill

    connection = connect(redis_url, data_dir, "Checking the archive", announce="Checking")
    with connection as (database, settings, progress, runner):
        report = runner.run(refill(database, backups, progress, settings.archive_url))
    for name in sorted(report.lacking):
        warn(f"the segment {name} is lost, and this backup lacks it too")
    print(
        f"Segments checked: {report.checked:,}. Put back: {report.put_back:,}."
        f" Still lost: {len(report.lacking):,}."
    )
    raise typer.Exit(1 if report.lacking else 0)


@contextmanager
def _explained(failure: str) -> Iterator[None]:
    """Turns an error in the block into one line, which begins with `failure`, and exit status 2."""
    import sqlite3

    from services.features.backups.files import BackupError

    try:
        yield
    except KeyboardInterrupt:
        warn("stopped before the end. It is safe to run the same command again")
        raise
    except BackupError as error:
        give_up(str(error))
    except (FileExistsError, NotADirectoryError):
        give_up(f"{failure}: it is not a folder")
    except OSError as error:
        give_up(f"{failure}: {error.strerror}")
    except sqlite3.Error as error:
        give_up(f"{failure}: {error}")


def _show(restored: "Restored") -> None:
    when = f"{restored.file.taken:%Y-%m-%d %H:%M:%S} UTC"
    counts = f"Streams: {restored.streams:,}. Records: {restored.records:,}."
    typer.secho(f"Restored backup {restored.file.number}, of {when}. {counts}", fg="green", bold=True)
    print(
        f"Running games voided and refunded: {restored.voided_games:,}."
        f" Open tables given a new seed: {restored.open_tables:,}."
    )
    if left_out := restored.about.left_out:
        print(
            f"Streams that were unreadable, and are older or missing: {len(left_out):,}. Run `ledger --mend`."
        )
    print(_UNDONE.format(when=when))
