"""Finds an entry's position from its hash. That gives proofs, and keeps an outcome from entering twice.

A field is a hash's first five hex digits. Its value has 13 bytes for each such entry: 8 more bytes of the
hash, and the position. So even with a billion entries, a value is only 12 kB.
"""

from collections.abc import Collection, Mapping

from engine.journal.entries import Entry
from services.platform.commit.journal import JOURNAL
from services.platform.context import Context
from services.platform.errors import TryLater
from services.platform.journal import consuming
from services.platform.journal.consumer import Consumer
from services.platform.journal.store import ConsumerStore

_FIELD, _FINGERPRINT = slice(0, 5), slice(5, 21)  # of the hex digits; two hashes agree once in 2^84
_POSITION_BYTES = 5
_MOST_UNINDEXED = 4 * consuming.BATCH_RECORDS


class NotIndexed(TryLater):
    """The index is missing, or far behind the journal."""


async def is_whole(context: Context) -> bool:
    """False if the index lacks some of the entries that it has passed, as those in a lost segment.

    `find` can't then tell an old outcome from one that never entered, so none may be offered again.
    """
    store = ConsumerStore(context.database, CONSUMER)
    progress = store.progress_in((await store.read())[0])
    return progress is not None and not progress.set_aside


async def find(context: Context, hashes: Collection[str]) -> dict[str, int]:
    """The position of each of these records that is in the journal now."""
    store, reader = ConsumerStore(context.database, CONSUMER), context.patient_reader
    stored, buckets = await store.read({hash[_FIELD] for hash in hashes})
    progress, (head, _) = store.progress_in(stored), await reader.head(JOURNAL)
    if head.seq <= 1:
        return {}
    is_near = progress and head.seq - progress.head.seq <= _MOST_UNINDEXED
    recent = (
        await consuming.steps_after(reader, progress.head, head, _MOST_UNINDEXED)
        if progress and is_near
        else None
    )
    if recent is None:
        raise NotIndexed("A worker has yet to index the journal.")
    found = {step.found.hash: step.found.position for step in recent if isinstance(step.found, Entry)}
    for hash in hashes:
        _, is_there, rest = buckets.get(hash[_FIELD], b"").partition(bytes.fromhex(hash[_FINGERPRINT]))
        if is_there:
            found[hash] = int.from_bytes(rest[:_POSITION_BYTES])
    return {hash: found[hash] for hash in hashes if hash in found}


def _apply(entry: Entry, buckets: Mapping[str, bytes]) -> dict[str, bytes]:
    packed = bytes.fromhex(entry.hash[_FINGERPRINT]) + entry.position.to_bytes(_POSITION_BYTES)
    return {entry.hash[_FIELD]: buckets.get(entry.hash[_FIELD], b"") + packed}


CONSUMER = Consumer[bytes](
    name="positions",
    shard=JOURNAL.shard,
    version=1,
    reads=lambda entry: (entry.hash[_FIELD],),
    apply=_apply,
    encode=bytes,
    decode=bytes,
    waits_for_backfill=False,
)
