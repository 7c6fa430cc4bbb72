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
    """Entropy, by its commitment."""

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
        """The entropy, unless it has been shown for another lock: whoever saw it could choose this deal."""
        is_fair = self.holds(commitment) and self._locks.setdefault(commitment, lock_hash) == lock_hash
        return self._entropy[commitment] if is_fair else None

    def forget(self, commitment: str) -> None:
        self._entropy.pop(commitment, None)
        self._locks.pop(commitment, None)


def next_deal(view: View) -> NextDeal | None:
    """What the player's feed would say of this table's next deal."""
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
        """The number of the game in which it last committed."""
        self._had_commitment = False
        self._revealing: Lock | None = None

    def allow_another_commitment(self) -> None:
        self._committed_in = None

    def takes_on(self, deal: NextDeal) -> bool:
        """Whether to `answer` this deal. It says so only once for each thing that is to be sent."""
        if self._had_commitment and not deal["commitment"]:  # a restore from a backup has dropped it
            self.allow_another_commitment()
        self._had_commitment = bool(deal["commitment"])
        if deal["lock"]:
            was_revealing, self._revealing = self._revealing, deal["lock"]
            return deal["lock"] != was_revealing and self._secrets.holds(deal["commitment"])
        # Once a game, or two devices would replace each other's commitment without end.
        if self._committed_in == deal["game_number"] or self._secrets.is_unspent(deal["commitment"]):
            return False
        self._committed_in = deal["game_number"]
        return True

    async def answer(self, deal: NextDeal, send: Send, checked_lock: Record | None = None) -> None:
        """Commits, or reveals. `checked_lock` is the latest `deal_locked` on a chain that was followed."""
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
        """The lock's record, if the chain leads from it to the head that the service named."""
        after = lock["seq"] - 2
        span = {"after": after, "limit": min(lock["head_seq"] - after, 1000)}
        reply = await self._transport.request("GET", f"/v1/tables/{table}/events", query=span)
        before, *records = cast(list[Record], reply.json()["items"])
        is_sound = (
            follows(Head(before["seq"], before["hash"]), records) and records[-1]["hash"] == lock["head_hash"]
        )
        return records[0] if is_sound and records[0]["type"] == "deal_locked" else None
