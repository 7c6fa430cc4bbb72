"""Checks that a table tells one history, and keeps the service's signed word for it."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import jwt

from croupier_client.errors import CroupierError, HistoryChanged, Refused
from croupier_client.transport import Transport
from croupier_client.types import Record

_KEPT_IN_MEMORY = 1000  # for each table; the latest vouches for all before it


class Head(NamedTuple):
    seq: int
    hash: str


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def follows(previous: Head, records: Sequence[Record]) -> bool:
    """Whether these records are the links that come after `previous`."""
    for record in records:
        public = {name: value for name, value in record.items() if name not in ("hash", "secret")}
        canonical = json.dumps(public, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        if (previous := Head(previous.seq + 1, digest(previous.hash + canonical))) != (
            record["seq"],
            record["hash"],
        ):
            return False
    return True


class Keys:
    """The service's public keys."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._known: dict[str | None, jwt.PyJWK] = {}

    async def read(self, receipt: str, table: str) -> Head:
        """The record that a receipt vouches for, once its signature is checked."""
        try:
            if (key_id := jwt.get_unverified_header(receipt).get("kid")) not in self._known:
                published = (await self._transport.request("GET", "/.well-known/jwks.json")).json()
                self._known |= {key.key_id: key for key in jwt.PyJWKSet.from_dict(published).keys}
            claims = jwt.decode(receipt, self._known[key_id], ["EdDSA"])
        except (jwt.PyJWTError, KeyError) as error:
            raise CroupierError(f"A receipt for table {table} isn't signed by the service's keys.") from error
        if claims["table"] != table:
            raise CroupierError(f"A receipt for table {table} names another table.")
        return Head(claims["seq"], claims["hash"])


class Receipts:
    """One table's signed receipts. With a folder they outlive the process, one to a line."""

    def __init__(self, transport: Transport, keys: Keys, table: str, folder: Path | None) -> None:
        self._transport, self._keys, self._table = transport, keys, table
        self._file = folder and folder / "receipts" / f"{table}.txt"
        saved = self._file.read_text("ascii") if self._file and self._file.exists() else ""
        self.kept = saved.split()[-_KEPT_IN_MEMORY:]

    async def check_saved(self) -> None:
        """Raises unless the log still holds what the latest receipt says."""
        if self.kept:
            claims = jwt.decode(
                self.kept[-1], options={"verify_signature": False}
            )  # it was checked as it came
            if await self._ask(claims["seq"]) != (claims["seq"], claims["hash"]):
                raise self.changed(f"it no longer holds record {claims['seq']} as the service signed it")

    async def keep(self, record: Record, receipt: str | None) -> None:
        """Keeps the receipt for a record that was seen, asking for it if none came."""
        signed = await self._take(receipt) if receipt else await self._ask(record["seq"])
        if signed != (record["seq"], record["hash"]):
            raise self.changed(f"the service won't sign record {record['seq']} as it sent it")

    def changed(self, why: str) -> HistoryChanged:
        return HistoryChanged(self._table, why, self.kept)

    async def _ask(self, seq: int) -> Head | None:
        try:
            reply = await self._transport.request(
                "GET", f"/v1/tables/{self._table}/receipt", query={"seq": seq}
            )
        except Refused as refusal:
            if refusal.code == "not_found":
                return None
            raise
        return await self._take(reply.json()["receipt"])

    async def _take(self, receipt: str) -> Head:
        head = await self._keys.read(receipt, self._table)
        if receipt not in self.kept[-1:]:
            self.kept = [*self.kept[-_KEPT_IN_MEMORY:], receipt]
            if self._file:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                with self._file.open("a", encoding="ascii") as file:
                    file.write(f"{receipt}\n")
        return head
