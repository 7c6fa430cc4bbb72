"""Checks that the journal holds each game that this client saw settled, and that it only grows."""

import logging
from collections.abc import Mapping, Sequence
from time import time

from croupier_client.errors import CroupierError
from croupier_client.evidence import Keys
from croupier_client.journal import checkpoints
from croupier_client.journal.checkpoints import Checkpoint
from croupier_client.journal.store import (
    MISSES_TO_REPORT,
    JournalFault,
    JournalStatus,
    JournalStore,
    PendingGame,
)
from croupier_client.transport import Transport
from croupier_client.types import Proofs

LATE_S = 300
"""A check counts a game as missing only this long after it was settled, or after the last such count."""

_GAMES_PER_REQUEST = 32
_MOST_ATTEMPTS = 3

_EXPLANATIONS = {
    "changed": "The service may have rewritten its history, but an honest restore from a backup looks "
    "the same.",
    "badly_signed": "Nothing can be proved to be in the journal until that is mended.",
    "bad_proof": "The service may have left the game out, or may be faulty.",
    "missing": "The journal may only be late. Otherwise the service has left the game out, or has undone it "
    "by an honest restore from a backup.",
}

log = logging.getLogger("croupier_client")


async def fetch_proofs(
    transport: Transport, hashes: Sequence[str], since: int, patience_s: float | None
) -> Proofs:
    query = {"hashes": ",".join(hashes), "since": since}
    reply = await transport.request("GET", "/v1/journal/proofs", query=query, patience_s=patience_s)
    try:
        body = reply.json()
    except ValueError:
        body = None
    match body:
        case {"checkpoint": str(note), "consistency": list(consistency), "proofs": dict(proofs)}:
            return Proofs(checkpoint=note, consistency=consistency, proofs=proofs)
    raise CroupierError("Something other than Croupier answered for the journal's proofs.")


class JournalChecker:
    def __init__(self, transport: Transport, keys: Keys, store: JournalStore) -> None:
        self._transport, self._keys, self._store = transport, keys, store

    async def check(self, patience_s: float | None = None) -> JournalStatus:
        """Asks about every pending game, and logs a warning for each kind of fault that is new."""
        with self._store.editing() as status:
            status.checked_at_s = time()
        hashes = [game.hash for game in status.pending]
        new: list[JournalFault] = []
        try:
            for start in range(0, len(hashes) or 1, _GAMES_PER_REQUEST):
                for _ in range(_MOST_ATTEMPTS):
                    if await self._check_some(hashes[start : start + _GAMES_PER_REQUEST], new, patience_s):
                        break
        finally:
            self._warn(new)
        return self._store.read()

    async def _check_some(self, hashes: list[str], new: list[JournalFault], patience_s: float | None) -> bool:
        """Adds any new faults to `new`. Returns False if another check came first, so this must be repeated.

        A reply is compared only with the checkpoint that was kept before its request was sent. An honest
        service's reply can't be older than that, however replies cross.
        """
        kept_note, asked_at_s = self._store.read().checkpoint, time()
        kept = checkpoints.parse(kept_note or "")
        reply = await fetch_proofs(self._transport, hashes, kept.tree.size if kept else 0, patience_s)
        offered = await self._verified(reply["checkpoint"])
        with self._store.editing() as status:
            if not offered:
                why = "The journal's checkpoint isn't signed by the service's keys."
                fault = JournalFault(
                    "badly_signed", why, kept_note, reply["checkpoint"][: checkpoints.LONGEST_NOTE]
                )
                new += filter(status.add_fault, [fault])
                return True
            if kept and (change := checkpoints.why_inconsistent(kept, offered, reply["consistency"])):
                new += filter(status.add_fault, [JournalFault("changed", change, kept_note, offered.note)])
            if status.checkpoint not in (kept_note, offered.note):
                return False  # nothing links this reply to the checkpoint that is kept now
            new += filter(status.add_fault, _strike_off(status, hashes, offered, reply["proofs"], asked_at_s))
            status.checkpoint = offered.note
        return True

    async def _verified(self, note: str) -> Checkpoint | None:
        offered = checkpoints.parse(note)
        is_signed = offered and await self._keys.find(lambda keys: checkpoints.signer(offered, keys.values()))
        return offered if is_signed else None

    def _warn(self, faults: Sequence[JournalFault]) -> None:
        where = self._store.file or "what `check_journal` returns"
        for kind, explanation in _EXPLANATIONS.items():
            if alike := [fault for fault in faults if fault.kind == kind]:
                more = f" There are {len(alike)} such faults." if len(alike) > 1 else ""
                log.warning("%s%s %s The checkpoints are kept in %s.", alike[0].why, more, explanation, where)


def _strike_off(
    status: JournalStatus, asked: Sequence[str], offered: Checkpoint, proofs: Mapping[str, str], now_s: float
) -> list[JournalFault]:
    """Takes the games that are proved out of `pending`, and returns the faults that the others show."""
    faults: list[JournalFault] = []
    left: list[PendingGame] = []
    for game in status.pending:
        name, evidence = f"{game.number} at table {game.table}", (status.checkpoint, offered.note, game.hash)
        if checkpoints.proved_position(offered, game.hash, proofs.get(game.hash)) is not None:
            status.faults = [one for one in status.faults if (one.kind, one.hash) != ("missing", game.hash)]
        elif game.is_reported or game.hash not in asked:
            left.append(game)
        elif game.hash in proofs:
            left.append(game._replace(misses=MISSES_TO_REPORT))
            why = f"The service's proof that game {name} is in the journal is wrong."
            faults.append(JournalFault("bad_proof", why, *evidence))
        else:
            is_late = now_s - game.since_s >= LATE_S
            left.append(game._replace(since_s=now_s, misses=game.misses + 1) if is_late else game)
            if left[-1].is_reported:
                why = f"Game {name} still isn't in the journal, ten minutes or more after it was settled."
                faults.append(JournalFault("missing", why, *evidence))
    status.pending = left
    return faults
