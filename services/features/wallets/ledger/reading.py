"""Reads one stream into its account, a few commits at a time, checking its chain on the way."""

from engine.messages import UnknownVersion
from events.log import chain
from events.log.export_reader import BadRecord
from events.log.record import GENESIS, Commit, StoredRecord
from events.redis.keys import Stream
from events.store.archive.errors import BadSegment
from events.store.reader import StreamReader
from services.features.wallets.ledger.accounts import Complain, Leg, StreamAccount
from services.features.wallets.ledger.table_account import TableAccount
from services.features.wallets.ledger.tournament_account import TournamentAccount
from services.features.wallets.ledger.wallet_account import WalletAccount
from services.platform.commit import codec
from services.platform.commit.registry import type_of
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS

_ACCOUNTS: dict[str, type[StreamAccount]] = {
    TABLES.name: TableAccount,
    TOURNAMENTS.name: TournamentAccount,
    WALLETS.name: WalletAccount,
}

_GARBLED = (BadSegment, ValueError, LookupError, RecursionError)


class AccountReader:
    def __init__(self, streams: StreamReader, stream: Stream, complain: Complain) -> None:
        self.stream = stream
        self.account = _ACCOUNTS.get(stream.type, StreamAccount)(stream.name, complain)
        self.head, self.at = GENESIS, 0
        self.unreadable = False
        self._streams = streams
        self._complain = complain
        self._vocabulary: codec.Vocabulary | None = None

    async def end(self) -> int:
        """The number of the stream's last record, as of now."""
        try:
            return 0 if self.unreadable else await self._streams.last_seq(self.stream)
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
            page = await self._streams.commits_from(self.stream, self.head.seq + 1, most)
        except _GARBLED:
            # One bad commit fails its whole page. Reading one at a time finds it, and counts those before it.
            page = await self._streams.commits_from(self.stream, self.head.seq + 1, 1)
        if not page:
            raise ValueError("the stream was cut short while it was being read")
        return page

    def _book(self, stored: StoredRecord) -> Leg | None:
        stream_type = type_of(self.stream)
        record = stored.shown_to(None, opened_through=stored.opens_after)
        try:
            chain.check(record, self.head, self.at)
        except BadRecord as bad:
            self._complain(self.stream.name, bad.seq, f"breaks the chain. {str(bad).rstrip('.')}", None, None)
        event = codec.read(self._vocabulary or stream_type.vocabulary(None), record, stored.secret)
        if record.type in stream_type.beginnings:
            state = stream_type.evolve(None, event)  # raises for an unknown version
            self._vocabulary = stream_type.vocabulary(state)
        self.head, self.at = record.head, record.at
        return self.account.enter(record.seq, event)

    def _give_up(self, why: str) -> None:
        self.unreadable = True
        wrong = f"can't be read, so nothing from there on is counted: {why}"
        self._complain(self.stream.name, self.head.seq + 1, wrong, None, None)
