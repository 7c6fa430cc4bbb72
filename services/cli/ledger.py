"""`croupier ledger`: adds up a service's ISK, and with `--mend` repairs its broken transfers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from services.cli.connected import Connected, DataDir, RedisUrl, connect
from services.cli.terminal import one_line, print_json, print_table

if TYPE_CHECKING:
    from services.features.wallets.ledger.books import Books, Detail
    from services.features.wallets.ledger.mending import Mending, Repair


def ledger(
    redis_url: RedisUrl = None,
    data_dir: DataDir = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the books as JSON.")] = False,
    detail: Annotated[bool, typer.Option("--detail", help="List each wallet, table and transfer.")] = False,
    mend: Annotated[
        bool, typer.Option("--mend", help="First append records that complete or undo each broken transfer.")
    ] = False,
) -> None:
    """Tie every ISK to a record. Exit 0: the books balance. 1: they don't. 2: no Redis."""
    from services.features.wallets.ledger.naming import with_names

    with connect(redis_url, data_dir, "Mending" if mend else "Adding up", writes=mend) as connected:
        run = connected.runner.run
        mending, books = run(_mend(connected, detail)) if mend else (None, run(_add_up(connected, detail)))
        books = run(with_names(connected.database, books))
    if as_json:
        print_json(msgspec.to_builtins(books) | msgspec.to_builtins(mending or {}))
    elif mending:
        _show_mending(mending)
        _show(books)
    else:
        _show(books)
        if books.broken_transfers:
            print(f"Broken transfers: {books.broken_transfers:,}. `croupier ledger --mend` repairs them.")
    raise typer.Exit(0 if books.ok else 1)


async def _add_up(connected: Connected, detail: bool) -> "Books":
    from events.store.archive.reader import ArchiveReader
    from events.store.reader import StreamReader
    from services.features.wallets.ledger.books import balance
    from services.features.wallets.ledger.forgetting import with_signs_of_loss

    database, settings, progress, _ = connected
    reader = StreamReader(database, ArchiveReader(database, settings.archive_url))
    await reader.archive.require_same()
    return await with_signs_of_loss(database, await balance(reader, detail=detail, progress=progress))


async def _mend(connected: Connected, detail: bool) -> "tuple[Mending, Books]":
    from services.features.registry import PROJECTIONS
    from services.features.wallets.ledger.forgetting import evicted_keys
    from services.features.wallets.ledger.mending import Mending, mend
    from services.platform.context import Context

    database, settings, progress, _ = connected
    if await evicted_keys(database):  # keys were evicted, so mend nothing: a backup may be better
        return Mending(), await _add_up(connected, detail)
    context = Context(settings, database, PROJECTIONS, serves_players=False, waits_for_archive=True)
    await context.reader.archive.require_same()
    return await mend(context, detail=detail, progress=progress)


def _show_mending(mending: "Mending") -> None:
    print(f"Repairs made: {len(mending.repairs):,}.")
    for one in mending.reopened:
        grant = (
            f", with a welcome grant of {one.granted:,} ISK and no token. The operator's `revoke` makes one"
        )
        print(one_line(f"- {one.wallet} ({one.name}) was lost, and is open again{'' if one.bot else grant}."))
    for repair in mending.repairs:
        print(one_line(f"- {_in_words(repair)}"))
        print(one_line(f"  Why: {repair.reason}"))
    for left in mending.unmended:
        print(one_line(f"Transfers of {left.stream} that were not mended: {left.transfers:,}. {left.reason}"))
    print()


def _in_words(repair: "Repair") -> str:
    effects = []
    if repair.change:
        effects.append(f"{'gains' if repair.change > 0 else 'gives up'} {abs(repair.change):,} ISK")
    if repair.seats:
        effects.append(f"counts {abs(repair.seats)} seat {'more' if repair.seats > 0 else 'less'}")
    what = " and ".join(effects) or "keeps its balance"
    words = f"{repair.wallet} ({repair.name}) {what}, to agree with {repair.peer}."
    if repair.granted:
        words += f" It held too little, so it was granted {repair.granted:,} ISK."
    return words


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
    if books.adjustments:
        print(f"The operator's adjustments come to {books.adjustments:+,} ISK of what was granted.")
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
    if rows:
        print_table([headings, *rows])
        print()
