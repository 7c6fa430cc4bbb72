"""A client as the manual advises: an id on each command, retries on any node, and a socket that resumes."""

import json
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count

import httpx
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from tests.processes import PATIENCE_S

BUY_IN = 5000
_ANSWER_WITHIN_S = 2  # shorter than a long freeze, so that a frozen node wakes to a command done elsewhere
_THINK_S = 0.02
_RETRY_S = 0.1
_LONGEST_SILENCE_S = 1

_http = httpx.Client(trust_env=False, verify=False, timeout=_ANSWER_WITHIN_S)


class TryAgain(Exception):
    """The service said 503."""


_NO_ANSWER = (TryAgain, OSError, httpx.TransportError, WebSocketException)


@dataclass(frozen=True)
class Answer:
    """A receipt, or the `code` of a refusal."""

    command: dict
    seq: int | None = None
    hash: str | None = None
    code: str | None = None


class Player(threading.Thread):
    """Plays at one table. If `restless`, it also leaves, sits again, tops up and lets its clock run out."""

    def __init__(self, client, table, urls, rng, *, restless):
        super().__init__(name=client.name, daemon=True)
        self.client, self.table = client, table
        self.answers, self.seen, self.retries, self.failure = [], [], 0, None
        self.going_home, self.done = threading.Event(), threading.Event()
        self.is_home, self.receipts = False, []
        self._urls, self._rng, self._restless = urls, rng, restless
        self._ids = (f"command-{number}" for number in count())
        self._open, self._socket, self._heard_at = ExitStack(), None, 0
        self._view, self._acted_at, self._skipped_turn = None, 0, None

    def run(self):
        try:
            while not self.done.is_set():
                self._persist(self._listen)
                if self._view and self._view["seq"] >= self._acted_at and (command := self._choose()):
                    answer = self._persist(self._send, command | {"id": next(self._ids)})
                    self.answers.append(answer)
                    self._acted_at = answer.seq or self._acted_at
        except Exception as error:
            self.failure = error
        finally:
            self._open.close()

    def _choose(self):
        view, you = self._view, self._view["you"]
        if self.going_home.is_set():
            self.is_home = not you
            last = self.answers[-1] if self.answers else None
            has_left = last and last.command["type"] == "leave"
            return {"type": "leave"} if you and not has_left else None
        if not you:
            return {"type": "sit", "buy_in": BUY_IN}
        if you["seat"] not in view["to_act"] or you["turn"] == self._skipped_turn:
            return None
        whim = self._rng.random() if self._restless else 1
        if whim < 0.03:
            return {"type": "leave"}
        if whim < 0.08:
            return {"type": "top_up", "amount": 100}
        if whim < 0.09:
            self._skipped_turn = you["turn"]
            return None
        return self._rng.choice(you["legal"]) | {"turn": you["turn"]}

    def _persist(self, attempt, *arguments):
        give_up_at = time.monotonic() + PATIENCE_S
        while not self.done.is_set():
            try:
                return attempt(*arguments)
            except _NO_ANSWER:
                if time.monotonic() > give_up_at:
                    raise
                self.retries += 1
                time.sleep(_RETRY_S)
        if arguments:
            raise TimeoutError(f"no answer to {arguments[0]}")
        return None

    def _send(self, command):
        reply = self._rng.choice((self._post, self._say))(command)
        if "code" not in reply:
            return Answer(command, reply["seq"], reply["hash"])
        if reply["status"] == 503:
            raise TryAgain
        assert reply["status"] == 409, reply
        return Answer(command, code=reply["code"])

    def _post(self, command):
        url = f"{self._rng.choice(self._urls)}/v1/tables/{self.table}/commands"
        return _http.post(url, json=command, headers={"Authorization": f"Bearer {self.client.token}"}).json()

    def _say(self, command):
        try:
            self._connected().send(json.dumps(command))
            while (frame := self._receive(_ANSWER_WITHIN_S)).get("id") != command["id"]:
                pass
        except _NO_ANSWER:
            self._hang_up()
            raise
        return frame

    def _listen(self):
        """Reads until the table has been quiet for a moment. Like the browser, it tests a silent socket."""
        try:
            self._connected()
            with suppress(TimeoutError):
                while True:
                    self._receive(_THINK_S)
            if time.monotonic() > self._heard_at + _LONGEST_SILENCE_S:
                self._socket.send(json.dumps({"type": "heartbeat"}))
                self._receive(_ANSWER_WITHIN_S)
        except _NO_ANSWER:
            self._hang_up()
            raise

    def _connected(self):
        if self._socket is None:
            url = f"ws{self._rng.choice(self._urls).removeprefix('http')}/v1/tables/{self.table}/live"
            self._socket = self._open.enter_context(
                connect(url, proxy=None, open_timeout=_ANSWER_WITHIN_S, close_timeout=0, max_size=None)
            )
            known = dict(zip(("after", "hash"), self.seen[-1], strict=True)) if self.seen else {"after": 0}
            self._socket.send(json.dumps({"type": "hello", "token": self.client.token, **known}))
        return self._socket

    def _hang_up(self):
        self._socket = None
        self._open.close()

    def _receive(self, timeout_s):
        frame, self._heard_at = json.loads(self._socket.recv(timeout_s)), time.monotonic()
        match frame:
            case {"type": "update"}:
                self.seen += [(record["seq"], record["hash"]) for record in frame["records"]]
                self._view = None if frame["more"] else frame["view"]
            case {"type": "refused", "id": None}:
                assert frame["status"] == 503, frame
                raise TryAgain
        return frame
