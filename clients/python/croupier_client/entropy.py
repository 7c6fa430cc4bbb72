"""This client's part in each deal: it commits to secret entropy, and reveals it once the deal is locked."""

from collections.abc import Awaitable, Callable, Mapping
from secrets import token_hex
from typing import Any, cast

from croupier_client.evidence import Head, digest, follows
from croupier_client.transport import Transport
from croupier_client.types import Lock, NextDeal, Record, View

Send = Callable[[Mapping[str, Any]], Awaitable[object]]

_MOST_SECRETS = 10_000


class Secrets:
    """The secret entropy that this client has committed to, keyed by commitment."""

    def __init__(self) -> None:
        self._entropy: dict[str, str] = {}
        self._locks: dict[str, str] = {}

    def commit(self) -> str:
        if len(self._entropy) >= _MOST_SECRETS:
            self.forget(next(iter(self._entropy)))
        commitment = digest(entropy := token_hex(16))
        self._entropy[commitment] = entropy
        return commitment

    def holds(self, commitment: str | None) -> bool:
        return commitment in self._entropy

    def is_unspent(self, commitment: str | None) -> bool:
        return self.holds(commitment) and commitment not in self._locks

    def reveal(self, commitment: str, lock_hash: str) -> str | None:
        """Returns the entropy to reveal for a locked deal, or None if this client doesn't hold it.

        It is also None if the entropy was revealed for another lock, since whoever saw it could choose this
        deal.
        """
        is_fair = self.holds(commitment) and self._locks.setdefault(commitment, lock_hash) == lock_hash
        return self._entropy[commitment] if is_fair else None

    def forget(self, commitment: str) -> None:
        self._entropy.pop(commitment, None)
        self._locks.pop(commitment, None)


def next_deal(view: View) -> NextDeal | None:
    """What a table's next deal needs from this player, in the form that the feed uses."""
    if not (you := view["you"]) or view["status"] == "paused":
        return None
    lock: Lock | None = None
    if you["reveal"] and view["lock_seq"]:
        lock = {"seq": view["lock_seq"], "head_seq": view["seq"], "head_hash": view["hash"]}
    return {
        "table": view["id"],
        "game_number": view["game_number"],
        "commitment": you["commitment"],
        "lock": lock,
    }


class Contributor:
    """Commits and reveals for one seat."""

    def __init__(self, transport: Transport, secrets: Secrets) -> None:
        self._transport, self._secrets = transport, secrets
        self._committed_in: int | None = None
        """The number of the game during which this client last sent a commitment."""
        self._had_commitment = False
        self._revealing: Lock | None = None

    def allow_another_commitment(self) -> None:
        self._committed_in = None

    def should_answer(self, deal: NextDeal) -> bool:
        """True if a commitment or a reveal should be sent for this deal. It is True only once for each."""
        if self._had_commitment and not deal["commitment"]:  # a restore from a backup has dropped it
            self.allow_another_commitment()
        self._had_commitment = bool(deal["commitment"])
        if deal["lock"]:
            was_revealing, self._revealing = self._revealing, deal["lock"]
            return deal["lock"] != was_revealing and self._secrets.holds(deal["commitment"])
        # Commit only once a game, or two devices would replace each other's commitment without end.
        if self._committed_in == deal["game_number"] or self._secrets.is_unspent(deal["commitment"]):
            return False
        self._committed_in = deal["game_number"]
        return True

    async def answer(self, deal: NextDeal, send: Send, checked_lock: Record | None = None) -> None:
        """Sends a commitment, or a reveal if the deal is locked.

        `checked_lock` is the latest `deal_locked` record whose hash the caller has checked, which saves a
        request.
        """
        if not (lock := deal["lock"]):
            await send({"type": "commit_entropy", "commitment": self._secrets.commit()})
            return
        is_known = checked_lock and checked_lock["seq"] == lock["seq"]
        record = checked_lock if is_known else await self._fetch_lock(deal["table"], lock)
        commitment = deal["commitment"] or ""
        if record and (entropy := self._secrets.reveal(commitment, record["hash"])):
            await send({"type": "reveal_entropy", "entropy": entropy, "commitment": self._secrets.commit()})
            self._secrets.forget(commitment)

    async def _fetch_lock(self, table: str, lock: Lock) -> Record | None:
        """Fetches the `deal_locked` record.

        Returns None unless its hashes lead to the head named in `lock`.
        """
        after = lock["seq"] - 2
        span = {"after": after, "limit": min(lock["head_seq"] - after, 1000)}
        reply = await self._transport.request("GET", f"/v1/tables/{table}/events", query=span)
        before, *records = cast(list[Record], reply.json()["items"])
        is_sound = (
            follows(Head(before["seq"], before["hash"]), records) and records[-1]["hash"] == lock["head_hash"]
        )
        return records[0] if is_sound and records[0]["type"] == "deal_locked" else None
