"""Checks a table's hash chain, and keeps the receipts that the service signs for it."""

import json
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from croupier_client.errors import CroupierError, HistoryChanged, Refused
from croupier_client.signatures import Jwk, claims_of, is_signed, usable_keys
from croupier_client.transport import Transport
from croupier_client.types import Record

_KEPT_IN_MEMORY = 1000  # receipts for each table; the latest covers every earlier record


class Head(NamedTuple):
    seq: int
    hash: str


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def follows(previous: Head, records: Sequence[Record]) -> bool:
    """True if the records' numbers and hashes continue the chain that ends at `previous`."""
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
    """The service's public keys.

    With a folder, each key that signed a receipt or a checkpoint is added to `jwks.json` there. A signature
    is proof only with its key, which the service could stop publishing.
    """

    def __init__(self, transport: Transport, folder: Path | None) -> None:
        self._transport, self._folder = transport, folder
        self._known: dict[str, Jwk] = {}
        self._saved: set[str] = set()

    async def read(self, receipt: str, table: str) -> Head:
        """The record that a receipt vouches for, once its form and signature are checked."""
        if (claims := claims_of(receipt)) is None:
            raise CroupierError(f"A receipt for table {table} isn't in the form that a receipt must have.")
        key = await self.find(lambda keys: keys.get(claims.kid))
        if not key or not is_signed(receipt, key):
            raise CroupierError(f"A receipt for table {table} isn't signed by the service's keys.")
        if claims.table != table:
            raise CroupierError(f"A receipt for table {table} names another table.")
        return Head(claims.seq, claims.hash)

    async def find(self, choose: Callable[[Mapping[str, Jwk]], Jwk | None]) -> Jwk | None:
        """The key that `choose` picks, from the keys by `kid`. If it picks none, they are fetched afresh."""
        if not (key := choose(self._known)):
            published = await self._transport.request("GET", "/.well-known/jwks.json")
            self._known |= usable_keys(published.json())
            key = choose(self._known)
        if key and self._folder and key["kid"] not in self._saved:
            _add_key(self._folder / "jwks.json", key)
            self._saved.add(key["kid"])
        return key


def _add_key(file: Path, key: Jwk) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock")):  # other processes may share the folder
        try:
            saved = usable_keys(json.loads(file.read_bytes())) if file.exists() else {}
        except ValueError as error:
            raise CroupierError(f"{file} isn't JSON. Mend it, or move it away: {error}") from None
        if key["kid"] not in saved:
            unfinished = file.with_suffix(".partial")
            unfinished.write_text(json.dumps({"keys": [*saved.values(), key]}), "ascii")
            unfinished.replace(file)


class Receipts:
    """One table's signed receipts. If there is a folder, they are also saved there, one to a line."""

    def __init__(self, transport: Transport, keys: Keys, table: str, folder: Path | None) -> None:
        self._transport, self._keys, self._table = transport, keys, table
        self._file = folder and folder / "receipts" / f"{table}.txt"
        saved = self._file.read_text("utf-8-sig", "replace") if self._file and self._file.exists() else ""
        # A damaged line, such as one that a crash cut short, stays in the file and is passed over.
        self.kept = list(filter(claims_of, saved.split()[-_KEPT_IN_MEMORY:]))
        self._is_line_open = bool(saved) and not saved.endswith("\n")

    async def check_saved(self) -> None:
        """Raises `HistoryChanged` unless the log still has the record that the latest receipt names."""
        claims = claims_of(self.kept[-1]) if self.kept else None
        if claims and await self._ask(claims.seq) != (claims.seq, claims.hash):
            raise self.changed(f"it no longer holds record {claims.seq} as the service signed it")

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
                    file.write(f"\n{receipt}\n" if self._is_line_open else f"{receipt}\n")
                self._is_line_open = False
        return head
