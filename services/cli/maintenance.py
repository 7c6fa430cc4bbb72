"""The commands that work on a whole service: `ledger`, `rebuild`, `archive` and `rotate-key`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from services.cli.connected import give_up, run
from services.cli.options import RedisUrl
from services.cli.terminal import one_line
from services.runtime.settings import load

if TYPE_CHECKING:
    from events.redis.database import Database
    from services.audit.ledger.books import Books, Detail, Progress

_MOST_SECONDS = 10**9


def ledger(
    redis_url: RedisUrl = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the books as JSON.")] = False,
    detail: Annotated[bool, typer.Option("--detail", help="List each wallet, table and transfer.")] = False,
) -> None:
    """Tie every ISK to a record. Exit 0: the books balance. 1: they don't. 2: no Redis."""
    import json

    import msgspec

    from events.store.archive.reader import ArchiveReader
    from events.store.reader import StreamReader
    from services.audit.ledger.books import balance

    async def add_up(database: "Database", progress: "Progress", archive_url: str) -> "Books":
        reader = StreamReader(database, ArchiveReader(database, archive_url))
        await reader.archive.require_same()
        return await balance(reader, detail=detail, progress=progress)

    books = run(redis_url, "Adding up", add_up)
    if as_json:
        print(json.dumps(msgspec.to_builtins(books)))
    else:
        _show(books)
    raise typer.Exit(0 if books.ok else 1)


def rebuild(redis_url: RedisUrl = None) -> None:
    """Restore all derived data from the streams. Exit 0: done. 1: a stream failed. 2: no Redis."""
    from services.projections import rebuild as audit

    report = run(redis_url, "Rebuilding", audit.rebuild)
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
    report = run(redis_url, "Archiving", partial(drain, older_than_s=older_than, accept_loss=accept_loss))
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


def rotate_key(redis_url: RedisUrl = None) -> None:
    """Sign receipts with a new key from now on. Earlier public keys stay published."""
    from events.store.keyring import Keyring

    if load().signing_key:
        give_up("CROUPIER_SIGNING_KEY is set, so change that and restart the API nodes instead")
    key = run(redis_url, "Rotating", lambda database, *_: Keyring(database).rotate())
    print(f"Receipts are now signed with the key {key.public.kid}.")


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
    _table(("Tournament", "Name", "Escrow"), [(t.id, t.name, t.escrow) for t in detail.tournaments])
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
