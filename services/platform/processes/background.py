"""Runs the tasks that an API node can't serve without, such as its heartbeat, and notes when one fails."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any

import structlog

log = structlog.get_logger()


class Background:
    """A node's background tasks. Once one `has_failed`, the server must exit so that it is restarted."""

    def __init__(self) -> None:
        self.has_failed = False

    @asynccontextmanager
    async def running(self, *work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
        """Runs each coroutine until the block ends. One may return early, which is not a failure."""
        tasks = [asyncio.create_task(one, name=getattr(one, "__qualname__", None)) for one in work]
        for task in tasks:
            task.add_done_callback(self._note_failure)
        try:
            yield
        finally:
            for task in tasks:
                task.remove_done_callback(self._note_failure)
                task.cancel()
            await asyncio.wait(tasks)

    def _note_failure(self, task: asyncio.Task[None]) -> None:
        try:
            task.result()
        except (Exception, asyncio.CancelledError):  # a task that awaits a cancelled future ends as cancelled
            self.has_failed = True
            log.exception("api_failed", task=task.get_name())
