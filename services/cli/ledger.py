"""`croupier ledger`: adds up a service's ISK."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from services.cli.connected import DataDir, RedisUrl, run
from services.cli.terminal import one_line
from services.runtime.settings import Settings

if TYPE_CHECKING:
    from events.redis.database import Database
    from services.audit.ledger.books import Books, Detail, Progress


def ledger(
    redis_url: RedisUrl = None,
    data_dir: DataDir = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the books as JSON.")] = False,
    detail: Annotated[bool, typer.Option("--detail", help="List each wallet, table and transfer.")] = False,
) -> None:
    """Tie every ISK to a record. Exit 0: the books balance. 1: they don't. 2: no Redis."""
    import json

    import msgspec

    from events.store.archive.reader import ArchiveReader
    from events.store.reader import StreamReader
    from services.audit.ledger.books import balance

    async def add_up(database: "Database", progress: "Progress", settings: Settings) -> "Books":
        reader = StreamReader(database, ArchiveReader(database, settings.archive_url))
        await reader.archive.require_same()
        return await balance(reader, detail=detail, progress=progress)

    books = run(redis_url, data_dir, "Adding up", add_up)
    if as_json:
        print(json.dumps(msgspec.to_builtins(books)))
    else:
        _show(books)
    raise typer.Exit(0 if books.ok else 1)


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
