"""A consumer's keys in Redis. They share a shard, so that its changes and progress are written together."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Generic, NamedTuple

from msgspec import DecodeError, json

from events.redis import scripts
from events.redis.connection import Argument
from events.redis.database import Database
from services.platform.journal.consumer import Consumer, Progress, Value

_CONSUME = scripts.load("consume", package=__package__)


class Row(NamedTuple):
    """A field's encoded value, and its score if it is ranked. The default stands for no value."""

    value: bytes = b""
    score: float | None = None


class ConsumerStore(Generic[Value]):
    def __init__(self, database: Database, consumer: Consumer[Value]) -> None:
        self._database = database
        self._consumer = consumer
        self._shard, self._key = consumer.shard.key(consumer.name)

    async def read(self, fields: Collection[str] = ()) -> tuple[bytes, dict[str, Value]]:
        """The stored progress, and those of the fields that have values, as of one moment."""
        progress, *found = await self._database.call(self._shard, "HMGET", self._key, "", *fields)
        pairs = zip(fields, found, strict=True)
        return progress or b"", {field: self._consumer.decode(value) for field, value in pairs if value}

    def progress_in(self, stored: bytes) -> Progress | None:
        """None unless it was stored whole, by this version of the consumer."""
        with suppress(DecodeError):
            if (progress := json.decode(stored, type=Progress)).version == self._consumer.version:
                return progress
        return None

    def row(self, value: Value) -> Row:
        return Row(self._consumer.encode(value), self._consumer.score(value))

    async def write(self, expected: bytes, progress: bytes, rows: Mapping[str, Row]) -> bool:
        """Stores the rows and the progress. Returns False if the stored progress wasn't `expected`."""
        keys, args = [self._key], list[Argument]((expected, progress))
        for field, (value, score) in rows.items():
            board, _, member = field.rpartition(":")
            keys += [self._board(board)] if self._consumer.boards else []
            args += field, value, member, "" if score is None else str(score)
        return bool(await self._database.run(self._shard, _CONSUME, keys, args))

    async def best(self, board: str, skip: int, most: int) -> list[str]:
        """A page of a board's members, highest score first."""
        found = await self._database.call(self._shard, "ZREVRANGE", self._board(board), skip, skip + most - 1)
        return [member.decode() for member in found]

    async def everything(self) -> dict[str, Row]:
        """Reads every row. A worker may be changing them meanwhile."""
        database, rows = self._database, dict[str, Row]()
        async for page in database.scan_key(self._shard, "HSCAN", self._key):
            rows |= {field.decode(errors="replace"): Row(value) for field, value in page.items() if field}
        for key in {key async for key in database.scan(self._board("*"))} if self._consumer.boards else ():
            async for page in database.scan_key(self._shard, "ZSCAN", key):
                for member, score in page.items():
                    field = f"{key.removeprefix(self._board(''))}:{member.decode(errors='replace')}"
                    rows[field] = rows.get(field, Row())._replace(score=float(score))
        return rows

    def _board(self, name: str) -> str:
        return self._shard.key(f"{self._consumer.boards}:{name}").text
