"""`croupier ledger --mend`: appends the repairs that the ledger finds to be needed.

It keeps no state of its own. Each repair is one commit, which is made only if the wallet has recorded nothing
more about that transfer since the books were read. So the service may be running, another run may be under
way, and a run that was killed is finished by the next.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct

from engine import wallet
from engine.messages import OPERATOR, SERVICE, Order, Refusal
from engine.table.commands import DateTransfers
from engine.wallet.commands import MendTransfer
from engine.wallet.events import IskGranted, TransferMended
from events.redis.keys import SHARDS, Stream
from events.store.archive import catalog
from events.store.archive.reader import ArchiveReader
from events.store.archive.recovery import CatalogRecovery
from events.store.archive.segment import folder_of
from events.store.batches import Progress, all_of
from services.features.accounts import acts, adoption, directory, labels, lookalikes
from services.features.accounts.directory import Identity
from services.features.wallets.ledger.books import Books, examine
from services.features.wallets.ledger.repairs import Findings, NeededRepair
from services.platform import orders
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import repair_key
from services.platform.context import Context

_MOST_ROUNDS = 8  # two are enough, unless the service changes a broken transfer in the meantime


class Repair(Struct, frozen=True):
    """A `transfer_mended` record that this run appended, as record `seq` of the stream `wallet`."""

    transfer: str
    wallet: str
    name: str
    peer: str
    change: int
    seats: int
    granted: int
    """New ISK, because the wallet held less than the repair takes."""
    seq: int
    reason: str


class Reopened(Struct, frozen=True):
    """A wallet whose whole stream was lost, and that this run opened again."""

    wallet: str
    name: str
    bot: bool
    granted: int


class Unmended(Struct, frozen=True):
    """A stream that can't be trusted, and how many transfers were left alone because of it."""

    stream: str
    transfers: int
    reason: str


class Mending(Struct):
    repairs: list[Repair] = []
    reopened: list[Reopened] = []
    unmended: list[Unmended] = []


async def mend(
    context: Context, *, detail: bool = False, progress: Progress = lambda *_: None
) -> tuple[Mending, Books]:
    """Mends each broken transfer whose streams can be trusted. Returns what it did, and the new books."""
    mending, dated, rounds = Mending(), set[str](), 0
    if await adoption.is_needed(context):
        await adoption.run(context)
    while True:
        books, findings = await examine(context.reader, detail=detail, progress=progress)
        doubts = await _doubts(context, findings)
        left = Counter(end for one in findings.repairs for end in one.route.ends if end in doubts)
        mending.unmended = [Unmended(stream, count, doubts[stream]) for stream, count in sorted(left.items())]
        needed = [one for one in findings.repairs if doubts.keys().isdisjoint(one.route.ends)]
        if not needed or (rounds := rounds + 1) > _MOST_ROUNDS:
            if not books.differences:  # a shard that lost records may have lost name claims too
                await lookalikes.claim_all(context)
            return mending, books
        # A stream that lost records could reuse a mended transfer's id, so make its new ids include the time.
        if undated := {one.route.peer for one in needed if one.is_known_to_wallet} - findings.absent - dated:
            await all_of(undated, partial(_date_transfers, context))
            dated |= undated
            continue
        by_wallet = defaultdict(list)
        for one in needed:
            by_wallet[one.route.wallet].append(one)
        await all_of(by_wallet.values(), partial(_mend_wallet, context, mending, findings))
        mending.repairs.sort(key=lambda repair: (repair.wallet, repair.seq))


async def _doubts(context: Context, findings: Findings) -> dict[str, str]:
    """Returns the streams at the ends of broken transfers that can't be trusted, each with the reason."""
    ends = {end for one in findings.repairs for end in one.route.ends}
    doubts = {
        name: f"It is damaged or unreadable at record {findings.damaged[name]}."
        for name in ends & findings.damaged.keys()
    }
    if absent := ends & findings.absent:
        # The shard that lost a stream may have lost the archive's URL too.
        database = context.database
        url = context.settings.archive_url or max([await catalog.url(database, shard) for shard in SHARDS])
        recovery = CatalogRecovery(database, ArchiveReader(database, url))
        for stream in map(Stream.named, absent):
            if await recovery.segments_of(stream):
                doubts[stream.name] = (
                    f"Redis has lost it, but the archive holds segments of it under {folder_of(stream)}/."
                    " Run `croupier rebuild`, and then mend again. If that doesn't bring it back, restore a"
                    " backup, or give the stream up by moving those segments out of the archive."
                )
    return doubts


async def _date_transfers(context: Context, name: str) -> None:
    peer = Stream.named(name)
    with suppress(Refusal):  # its ids include the time already, or it will start no more transfers
        await orders.submit(context, context.committer(peer), peer.id, Order(SERVICE, DateTransfers()))


async def _mend_wallet(
    context: Context, mending: Mending, findings: Findings, needed: Sequence[NeededRepair]
) -> None:
    """Makes one wallet's repairs, credits first, so that no more is granted than must be."""
    stream = Stream.named(needed[0].route.wallet)
    if stream.name in findings.absent:
        await _reopen(context, mending, stream, needed)
    for one in sorted(needed, key=lambda one: -one.shortfall.isk):
        transfer, peer = one.route.transfer, Stream.named(one.route.peer)
        command = MendTransfer(
            transfer, peer.id, peer.type == TOURNAMENTS.name, *one.shortfall, one.number, one.in_outbox
        )
        # A wallet uses a transfer's id as an idempotency key. If it had no record of this transfer, that key
        # stops the repair when another run, a worker or a player's retry has recorded one since.
        key = repair_key(transfer, one.number) if one.is_known_to_wallet else transfer
        try:
            done = await orders.to_wallet(context, stream.id, Order(OPERATOR, command), key)
        except Refusal:
            return  # the transfer has changed, so the next round recomputes this wallet's repairs
        if TransferMended not in (types := [type(event) for event in done.events]):
            return  # the next round recomputes this wallet's repairs
        if not done.repeated:
            granted = sum(event.amount for event in done.events if isinstance(event, IskGranted))
            seq = done.after.head.seq - len(done.events) + 1 + types.index(TransferMended)
            name = await labels.name_of_wallet(context, done.after.state)
            mending.repairs.append(
                Repair(transfer, stream.name, name, peer.name, *one.shortfall, granted, seq, one.reason)
            )
            detail = f"{one.shortfall.isk:+,} ISK"
            await acts.record(context, OPERATOR, "mend", player=stream.id, detail=detail, reason=one.reason)


async def _reopen(context: Context, mending: Mending, stream: Stream, needed: Sequence[NeededRepair]) -> None:
    """Opens a lost wallet again, with what its buy-ins recorded at their other ends."""
    payers = [one.payer for one in needed if one.payer]
    sponsor = payers[0].sponsor if payers else None
    automated, welcome = any(payer.automated for payer in payers), context.settings.starting_balance
    opened = await context.wallets.create(
        stream.id, lambda time: wallet.reopen(stream.id, sponsor, automated, welcome, time.now)
    )
    if logged := payers and not sponsor and payers[0].name:  # only an earlier release logged names
        await directory.update(
            context.database, stream.id, lambda found: found or Identity(logged, (), automated)
        )
    if opened:
        name = await labels.name_of_wallet(context, opened.state)
        mending.reopened.append(Reopened(stream.name, name, bool(sponsor), opened.state.balance))
