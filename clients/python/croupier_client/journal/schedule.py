"""Decides when the journal is checked. Games are checked in batches, to cost the service little."""

import asyncio
import logging
from contextlib import suppress
from time import time

from croupier_client.journal.checker import JournalChecker
from croupier_client.journal.store import JournalStore, PendingGame
from croupier_client.types import Record

AFTER_GAME_S = 3  # by when a game is normally in the journal
BETWEEN_CHECKS_S = 300
MANY_GAMES = 128  # so many new games are checked without waiting for the next check to be due

_LONGEST_CHECK_S = 60
_LONGEST_AT_CLOSE_S = 0.5

log = logging.getLogger("croupier_client")


class JournalSchedule:
    """Runs checks in the background. No failure of one reaches the caller: the games just stay pending."""

    def __init__(self, checker: JournalChecker, store: JournalStore) -> None:
        self._checker, self._store = checker, store
        self._running: asyncio.Task[None] | None = None
        self._new_games = 0
        self._has_many = asyncio.Event()
        self._is_closed = False

    def add(self, table: str, settled: Record) -> None:
        """Notes a game to be checked, from its `game_settled` record."""
        try:
            with self._store.editing() as status:
                status.add_game(PendingGame(table, settled["data"]["number"], settled["hash"], time()))
        except OSError as error:
            log.warning("A game at table %s won't be looked for in the journal: %s", table, error)
        self._new_games += 1
        if self._new_games >= MANY_GAMES:
            self._has_many.set()
        self.start()

    def start(self) -> None:
        """Checks the pending games when that is due, including any that an earlier run left."""
        if not self._is_closed and (self._running is None or self._running.done()):
            self._running = asyncio.create_task(self._check_when_due())

    async def close(self) -> None:
        """Checks the pending games one last time, if that can be done quickly."""
        was_closed, self._is_closed = self._is_closed, True
        if self._running:
            self._running.cancel()
            await asyncio.gather(self._running, return_exceptions=True)
        if not was_closed:
            await self._try_to_check(_LONGEST_AT_CLOSE_S)

    async def _check_when_due(self) -> None:
        with suppress(OSError):  # `add` warns of a folder that can't be used
            while (status := self._store.read()).has_work:
                wait_s = min(status.checked_at_s - time(), 0) + BETWEEN_CHECKS_S
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._has_many.wait(), wait_s)
                await asyncio.sleep(AFTER_GAME_S)
                self._new_games = 0
                self._has_many.clear()
                await self._try_to_check(_LONGEST_CHECK_S)

    async def _try_to_check(self, within_s: float) -> None:
        try:
            if self._store.read().has_work:
                async with asyncio.timeout(within_s):
                    await self._checker.check(patience_s=0)
        except Exception as error:
            log.info("The journal couldn't be checked just now: %r", error)
