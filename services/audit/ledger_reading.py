"""Reads one stream into its account, a few commits at a time, checking its chain on the way."""

from typing import Any

from engine.messages import UnknownVersion
from events import chain
from events.keys import Stream
from events.logreader import BadRecord
from events.record import GENESIS, Kept
from events.store import Commit, Store
from services.audit.ledger_accounts import Account, Complain, Leg
from services.journal import codec
from services.journal.kind import Kind
from services.journal.tables import TABLES
from services.journal.wallets import WALLETS

KINDS: dict[str, Kind[Any]] = {TABLES.name: TABLES, WALLETS.name: WALLETS}

_GARBLED = (ValueError, LookupError, RecursionError)


class Reader:
    def __init__(self, store: Store, stream: Stream, complain: Complain) -> None:
        self.stream = stream
        self.account = Account(stream.name, complain)
        self.head, self.at = GENESIS, 0
        self.unreadable = False
        self._store = store
        self._complain = complain
        self._words: codec.Vocabulary | None = None

    async def end(self) -> int:
        """The number of the stream's last record, as of now."""
        try:
            return 0 if self.unreadable else await self._store.last_seq(self.stream)
        except TypeError as error:
            self._give_up(str(error))
            return 0

    def is_before(self, seq: int) -> bool:
        return self.head.seq < seq and not self.unreadable

    async def advance(self, most: int, through: int) -> list[Leg]:
        """Books up to `most` commits, stopping at the one that holds record `through`."""
        legs: list[Leg] = []
        try:
            for commit in await self._page(most):
                if not self.is_before(through):
                    break
                before = self.head.seq
                legs += filter(None, map(self._book, commit))
                if self.head.seq <= before:
                    raise ValueError("the records go no further, though the stream does")
        except (UnknownVersion, *_GARBLED) as error:
            self._give_up(str(error))
        return legs

    async def _page(self, most: int) -> list[Commit]:
        try:
            page = await self._store.commits_from(self.stream, self.head.seq + 1, most)
        except _GARBLED:
            # One bad entry spoils its page. Going singly books all before it, and names the very one.
            page = await self._store.commits_from(self.stream, self.head.seq + 1, 1)
        if not page:
            raise ValueError("the stream was cut short while it was being read")
        return page

    def _book(self, kept: Kept) -> Leg | None:
        if (kind := KINDS.get(self.stream.kind)) is None:
            raise UnknownVersion("this kind of stream is unknown to this version of Croupier")
        record = kept.shown_to(None, opened_through=kept.opens_after)
        try:
            chain.check(record, self.head, self.at)
        except BadRecord as bad:
            self._complain(self.stream.name, bad.seq, f"breaks the chain. {str(bad).rstrip('.')}", None, None)
        event = codec.read(self._words or kind.vocabulary(None), record, kept.secret)
        if record.type in kind.beginnings:
            self._words = kind.vocabulary(kind.evolve(None, event))  # this refuses an unknown version
        self.head, self.at = record.head, record.at
        return self.account.enter(record.seq, event)

    def _give_up(self, why: str) -> None:
        self.unreadable = True
        wrong = f"can't be read, so nothing from there on is counted: {why}"
        self._complain(self.stream.name, self.head.seq + 1, wrong, None, None)
