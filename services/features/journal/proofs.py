"""Signed checkpoints of the journal, and proofs against them."""

from collections.abc import Collection
from functools import lru_cache

from msgspec import Struct

from engine.journal import tree
from engine.journal.state import Journal
from events.log.checkpoint import Checkpoint, Proof, in_base64
from events.log.receipt import SigningKey
from events.store.archive.errors import BadSegment
from services.features.journal import tiles
from services.platform.context import Context
from services.platform.http.gaps import Losses
from services.platform.journal import positions, reading


class Proofs(Struct, frozen=True):
    """Proofs that all lead to one signed `checkpoint`."""

    checkpoint: str
    consistency: list[str]
    """RFC 6962's proof that the journal extends its first `since` entries, as hashes in base64. It is empty
    if `since` is 0, isn't below the checkpoint's size, or ends among entries that the service has lost."""
    proofs: dict[str, str]
    """A `tlog-proof` for each of the hashes that is in the journal."""


async def checkpoint(context: Context, journal: Journal) -> str:
    return _signed(journal, context.keyring.recent or await context.keyring.current())


async def prove(context: Context, hashes: Collection[str], since: int = 0) -> Proofs:
    found = await positions.find(context, hashes) if hashes else {}
    journal = (await reading.latest(context)).state  # only now, so that it includes those positions
    note, proofs = await checkpoint(context, journal), {}
    tree_hashes = tiles.Hashes(context, journal)
    for hash, position in found.items():
        if (
            path := await _path(context, tree_hashes, tree.inclusion_path(position, journal.size))
        ) is not None:
            proofs[hash] = Proof(position, path, note).text()
    consistency = await _path(context, tree_hashes, tree.consistency_path(since, journal.size))
    return Proofs(note, list(map(in_base64, consistency or ())), proofs)


async def _path(context: Context, tree_hashes: tiles.Hashes, ranges: list[range]) -> list[bytes] | None:
    """None if it needs entries that are lost. A client then reports that, and can still check newer games."""
    try:
        return await tree_hashes.of(ranges)
    except BadSegment as error:
        await Losses(context.reader).confirm(str(error))
        return None


@lru_cache(maxsize=1)
def _signed(journal: Journal, key: SigningKey) -> str:
    return Checkpoint(journal.origin, journal.size, journal.root()).signed(key)
