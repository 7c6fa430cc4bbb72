"""The commands that work on all of a service's streams: `ledger`, `rebuild` and `archive`."""

import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, NoReturn, TypeVar

import typer

from services.cli.options import RedisUrl
from services.cli.terminal import one_line, warn_of_skipped_games
from services.runtime.settings import StartupError, load

if TYPE_CHECKING:
    from events.redis.database import Database
    from services.audit.ledger.books import Books, Detail, Progress

Outcome = TypeVar("Outcome")

NO_REDIS = 2
_MOST_SECONDS = 10**9


def ledger(
    redis_url: RedisUrl = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the books as JSON.")] = False,
    detail: Annotated[bool, typer.Option("--detail", help="List each wallet, table and transfer.")] = False,
) -> None:
    """Tie every ISK to a record. Exit 0: the books balance. 1: they don't. 2: no Redis."""
    import json

    import msgspec

    from events.redis.keys import SHARDS
    from events.store.archive.reader import ArchiveReader
    from events.store.archive.writer import require_same
    from events.store.reader import StreamReader
    from services.audit.ledger.books import balance

    async def add_up(database: "Database", progress: "Progress", archive_url: str) -> "Books":
        reader = StreamReader(database, ArchiveReader(database, archive_url))
        if store := await reader.archive.store(SHARDS[0]):
            await require_same(database, store)  # or the books would get the blame
        return await balance(reader, detail=detail, progress=progress)

    books = _run(redis_url, "Adding up", add_up)
    if as_json:
        print(json.dumps(msgspec.to_builtins(books)))
    else:
        _show(books)
    raise typer.Exit(0 if books.ok else 1)


def rebuild(redis_url: RedisUrl = None) -> None:
    """Restore all derived data from the streams. Exit 0: done. 1: a stream failed. 2: no Redis."""
    from services.projections import rebuild as audit

    report = _run(redis_url, "Rebuilding", audit.rebuild)
    for stream, why in sorted(report.failures.items()):
        print(one_line(f"croupier: can't rebuild {stream}: {why}"), file=sys.stderr)
    if report.absent:
        print(
            f"croupier: streams that others name, and that can't be found: {report.absent:,}."
            " If they were archived, run this again with CROUPIER_ARCHIVE_URL.",
            file=sys.stderr,
        )
    print(
        f"Streams: {report.streams:,}. Failed: {len(report.failures):,}."
        f" Entries written: {report.written:,}. Removed: {report.removed:,}."
    )
    raise typer.Exit(1 if report.failures else 0)


def archive(
    redis_url: RedisUrl = None,
    older_than: Annotated[
        float, typer.Option(metavar="SECONDS", help="Leave play that finished less than this long ago.")
    ] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print what was moved as JSON.")] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Go on, though the archive lacks what was moved to it.")
    ] = False,
) -> None:
    """Move finished play to the archive now. Exit 0: done. 1: a stream failed. 2: no Redis or archive."""
    import json
    from dataclasses import asdict
    from functools import partial

    from services.worker.archiving.drain import drain

    if not 0 <= older_than <= _MOST_SECONDS:  # Typer's own range lets "nan" through
        raise typer.BadParameter(f"give seconds, from 0 to {_MOST_SECONDS}", param_hint="--older-than")
    report = _run(redis_url, "Archiving", partial(drain, older_than_s=older_than, accept_loss=accept_loss))
    for stream, why in sorted(report.failures.items()):
        print(one_line(f"croupier: can't archive {stream}: {why}"), file=sys.stderr)
    if as_json:
        print(json.dumps(asdict(report)))
    else:
        print(
            f"Moved to {one_line(report.archive)}. Streams: {report.streams:,}. Records: {report.records:,}."
            f" Segments: {report.segments:,}. Failed: {len(report.failures):,}."
        )
    raise typer.Exit(1 if report.failures else 0)


def _run(
    url: str | None, doing: str, work: "Callable[[Database, Progress, str], Awaitable[Outcome]]"
) -> Outcome:
    import asyncio

    from events.redis.connection import Unavailable
    from events.redis.database import Database
    from events.store.archive.errors import ArchiveUnavailable
    from services.runtime import redis_url

    async def connected(progress: "Progress") -> Outcome:
        database = Database.at(settings.redis_url)
        try:
            return await work(database, progress, settings.archive_url)
        finally:
            await database.close()

    warn_of_skipped_games()
    try:
        settings = load(redis_url=url)
        redis_url.require(settings)
        redis_url.check(settings)
        with _bar(doing) as progress:
            return asyncio.run(connected(progress))
    except (StartupError, ArchiveUnavailable) as error:
        _give_up(str(error))  # not with the usual status 1, which here is a verdict
    except Unavailable as error:
        _give_up(f"can't use Redis at {redis_url.redacted(settings.redis_url)}: {error}")


def _give_up(why: str) -> NoReturn:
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


def _show(books: "Books") -> None:
    if books.detail:
        _show_detail(books.detail)
    totals = {
        "Wallets": books.wallets,
        "Stacks": books.stacks,
        "Escrow": books.escrow,
        "In transit": books.in_transit,
    }
    _table(("", "ISK"), [*totals.items(), ("Total", sum(totals.values())), ("Granted", books.grants)])
    verdict = "The books balance." if books.ok else "The books DON'T balance."
    read = f"Streams: {books.streams:,}. Records: {books.records:,}."
    typer.secho(f"{verdict} {read}", fg="green" if books.ok else "red", bold=True)
    for difference in books.differences:
        print(f"- {one_line(difference.reason)}")
    if books.differences_left_out:
        print(f"Further differences, not listed: {books.differences_left_out:,}.")


def _show_detail(detail: "Detail") -> None:
    _table(
        ("Wallet", "Name", "Granted", "Balance"),
        [(line.id, line.name, line.granted, line.balance) for line in detail.wallets],
    )
    _table(
        ("Table", "Name", "Seated", "Stacks", "Escrow"),
        [(t.id, t.name, len(t.stacks), sum(t.stacks.values()), t.escrow) for t in detail.tables],
    )
    _table(
        ("Transfer", "From", "To", "ISK"),
        [(line.transfer, line.source, line.destination, line.amount) for line in detail.in_transit],
    )


def _table(headings: Sequence[str], rows: Sequence[Sequence[str | int]]) -> None:
    """Prints rows in plain columns, since Rich's would cut an id short to fit the terminal."""
    from rich.cells import cell_len

    if not rows:
        return
    cells = [[f"{c:,}" if isinstance(c, int) else one_line(c) for c in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            " " * (width - cell_len(cell)) + cell
            if isinstance(sample, int)
            else cell + " " * (width - cell_len(cell))
            for cell, width, sample in zip(row, widths, rows[0], strict=True)
        )
        print("  ".join(padded))
    print()
