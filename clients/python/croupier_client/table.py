"""A live table: a socket that reconnects and resumes, and commands that are applied once."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from secrets import token_hex
from typing import Any, Self, cast

import jsonpatch
from websockets.asyncio.client import ClientConnection

from croupier_client.entropy import Contributor, Secrets, next_deal
from croupier_client.errors import CroupierError, Refused
from croupier_client.evidence import Head, Receipts, follows
from croupier_client.feed import FeedFollower
from croupier_client.journal.schedule import JournalSchedule
from croupier_client.transport import LOST_SOCKET, Backoff, Transport, next_frame
from croupier_client.types import Accepted, Record, View

_SILENCE_IN_A_GAME_S = 3.0

Listener = Callable[[Mapping[str, Any]], None]
"""A callback for each frame from the socket, once the frame has been checked. It must return quickly."""


def is_my_turn(view: View) -> bool:
    return view["you"] is not None and view["you"]["seat"] in view["to_act"]


class AsyncTable:
    """A live table, for use in `async with`.

    After a failure such as `HistoryChanged`, every call raises it.
    """

    view: View
    """The latest view of the table."""

    def __init__(
        self,
        transport: Transport,
        secrets: Secrets,
        feed: FeedFollower,
        receipts: Receipts,
        journal: JournalSchedule,
        id: str,
        listener: Listener | None,
        wanted: Mapping[str, bool],
    ) -> None:
        self.id = id
        self._transport, self._secrets, self._receipts = transport, secrets, receipts
        self._listener, self._wanted = listener, {"patches": True, "receipts": True, **wanted}
        self._journal = journal
        self._head: Head | None = None
        self._lock: Record | None = None
        self._feed, self._contributor = feed, Contributor(transport, secrets)
        self._answered_seq = 0
        self._socket: ClientConnection | None = None
        self._answers: dict[str, dict[str, Any] | None] = {}
        self._changed = asyncio.Event()
        self._failure: Exception | None = None
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def receipts(self) -> list[str]:
        """The service's signed receipt for each game that was seen settled here, oldest first."""
        return self._receipts.kept

    async def __aenter__(self) -> Self:
        await self._receipts.check_saved()
        self._journal.start()
        self._feed.table_opened(self.id, self._on_hang_up)
        self._tasks = [asyncio.create_task(self._guarded(work)) for work in (self._follow, self._contribute)]
        try:
            await self._until(lambda: self._socket is not None)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        """Closes the socket.

        The player keeps any seat, and the client goes on adding entropy to its deals.
        """
        is_seated = self._failure is None and self._head is not None and self.view["you"] is not None
        self._failure = self._failure or CroupierError("This table's block has ended.")
        for task in self._tasks:
            task.cancel()
        self._feed.table_closed(self.id, self._on_hang_up, is_seated)
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._wake()

    async def send(self, command: Mapping[str, Any]) -> Accepted:
        """Sends a command, again if need be, and returns once `view` includes it. Raises `Refused`."""
        command = {"id": token_hex(12), **command}
        if not (isinstance(id := command["id"], str) and id):
            raise ValueError("A command's `id` is text.")
        backoff = Backoff(self._transport)
        while True:
            try:
                answer = await self._exchange(id, json.dumps(command))
            except LOST_SOCKET as error:
                await backoff.wait(error)
                continue
            if answer["type"] == "accepted":
                break
            if not (refusal := Refused(answer)).may_pass:
                raise refusal
            await backoff.wait(refusal)
        await self.wait_for(lambda view: view["seq"] >= answer["seq"])
        if self.view["seq"] == answer["seq"] and self.view["hash"] != answer["hash"]:
            raise self._receipts.changed(f"record {answer['seq']} isn't the one that was acknowledged")
        return cast(Accepted, answer)

    async def sit(self, buy_in: int, seat: int | None = None) -> Accepted:
        """Takes this seat, or any free one, and moves `buy_in` from your wallet to your stack."""
        return await self.send(
            {"type": "sit", "buy_in": buy_in, "seat": seat, "commitment": self._secrets.commit()}
        )

    async def play(self, move: Mapping[str, Any], view: View) -> bool:
        """Makes a move for the turn in `view`. Returns False if that turn has passed, as after a time-out."""
        try:
            await self.send({**move, "turn": view["you"]["turn"] if view["you"] else None})
        except Refused as refusal:
            if refusal.code not in ("stale_turn", "table_paused", "table_closed", "leaving", "not_seated"):
                raise
            await self.wait_for(lambda latest: latest["seq"] > view["seq"])
            return False
        return True

    async def leave(self) -> None:
        """Gives up your seat, and waits until it is free, which is once your game is settled."""
        with suppress(Refused):  # the player is leaving already
            await self.send({"type": "leave"})
        await self.wait_for(lambda view: view["you"] is None)

    async def wait_for(self, check: Callable[[View], object]) -> View:
        """Waits until the latest view passes the check, and returns it. Views in between may be skipped."""
        await self._until(lambda: self._socket is not None and check(self.view))
        return self.view

    async def turns(self) -> AsyncIterator[View]:
        """The view each time that you are on the clock, until you have no seat."""
        seen = 0

        def is_news(view: View) -> bool:
            return not view["you"] or (is_my_turn(view) and view["seq"] > seen)

        while (view := await self.wait_for(is_news))["you"]:
            seen = view["seq"]
            yield view

    async def _exchange(self, id: str, frame: str) -> dict[str, Any]:
        await self._until(lambda: self._socket is not None)
        socket, self._answers[id] = cast(ClientConnection, self._socket), None
        try:
            async with asyncio.timeout(self._transport.timeout_s):
                await socket.send(frame)
                await self._until(lambda: self._answers[id] or self._socket is not socket)
        except TimeoutError:
            socket.transport.abort()  # it may be dead without knowing it
            raise
        finally:
            answer = self._answers.pop(id)
        if answer is None:
            raise ConnectionError("the socket closed")
        return answer

    async def _follow(self) -> None:
        backoff = Backoff(self._transport)
        while True:
            resume = {"after": self._head.seq, "hash": self._head.hash} if self._head else {}
            try:
                async with self._transport.socket(
                    f"/v1/tables/{self.id}/live", **self._wanted, **resume
                ) as socket:
                    await self._handle_frame(socket, await next_frame(socket, self._transport.timeout_s))
                    backoff.reset()
                    while True:
                        await self._handle_frame(socket, await self._next_frame(socket))
            except (*LOST_SOCKET, Refused) as error:
                self._socket = None
                self._wake()
                if isinstance(error, Refused) and error.code == "history_diverged":
                    await self._receipts.check_saved()  # which may bring a second signature, as proof
                    raise self._receipts.changed(f"it no longer holds record {resume.get('after')}") from None
                if isinstance(error, Refused) and not error.may_pass:
                    raise
                await backoff.wait(error)

    async def _next_frame(self, socket: ClientConnection) -> dict[str, Any]:
        """A player in a timed game asks for a heartbeat, so as to notice quickly if their node is gone."""
        view = self.view
        if not (view["you"] and view["turn_ms"] and (view["deadline"] or view["next_deal_at"])):
            return await next_frame(socket)
        with suppress(TimeoutError):
            return await next_frame(socket, _SILENCE_IN_A_GAME_S)
        await socket.send(json.dumps({"type": "heartbeat"}))
        return await next_frame(socket, _SILENCE_IN_A_GAME_S)

    async def _handle_frame(self, socket: ClientConnection, frame: dict[str, Any]) -> None:
        if frame["type"] == "update":
            await self._update(frame)
            self._socket = None if frame["more"] and self._socket is None else socket
        elif frame["type"] in ("accepted", "refused") and frame["id"] in self._answers:
            self._answers[frame["id"]] = frame
        if self._listener:
            self._listener(frame)
        self._wake()

    async def _update(self, frame: dict[str, Any]) -> None:
        # A view is never changed, since its reader may still be thinking about it.
        view: View = frame.get("view") or jsonpatch.apply_patch(
            json.loads(json.dumps(self.view)), frame["patch"], True
        )
        records: list[Record] = frame["records"]
        last = Head(records[-1]["seq"], records[-1]["hash"]) if records else self._head
        if self._head and not (follows(self._head, records) and last == (view["seq"], view["hash"])):
            raise self._receipts.changed(f"what came after record {self._head.seq} doesn't follow from it")
        signed = iter(frame.get("receipts", ()))
        for record in records:
            if record["type"] == "deal_locked":
                self._lock = record
            elif record["type"] == "table_restored":  # which drops every commitment
                self._contributor.allow_another_commitment()
            elif record["type"] == "game_settled":
                self._journal.add(self.id, record)
                await self._receipts.keep(record, next(signed, None))
        self.view, self._head = view, Head(view["seq"], view["hash"])

    async def _contribute(self) -> None:
        """Commits to entropy for each deal, and reveals it at the lock."""
        while True:
            view = await self.wait_for(lambda view: view["seq"] != self._answered_seq)
            self._answered_seq = view["seq"]
            if (deal := next_deal(view)) and self._contributor.should_answer(deal):
                with suppress(Refused):  # the deal went ahead, or the seat is gone
                    await self._contributor.answer(deal, self.send, self._lock)
            elif deal and deal["commitment"] and not self._secrets.holds(deal["commitment"]):
                self._feed.start()  # to hear when the device that holds the entropy disconnects

    def _on_hang_up(self) -> None:
        self._contributor.allow_another_commitment()
        self._answered_seq = 0
        self._wake()

    async def _guarded(self, work: Callable[[], Any]) -> None:
        try:
            await work()
        except Exception as error:
            self._failure = self._failure or error
            self._wake()

    async def _until(self, check: Callable[[], object]) -> None:
        while not self._failure and not check():
            await self._changed.wait()
        if self._failure:
            raise self._failure

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
