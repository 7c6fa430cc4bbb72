"""A player whose retries, resuming, entropy and receipts are all left to the packed JavaScript client."""

import json
import subprocess
import threading
from queue import Empty, SimpleQueue

import jwt

from tests.faults.player import Answer, Player
from tests.processes import PATIENCE_S, eventually

_LOOK_EVERY_S = 0.05


class JavaScriptPlayer(Player):
    """Chooses its commands here, and has a Node process send them.

    An accepted command's answer has no `hash`, and its `seq` is that of a view which should show it.
    """

    def __init__(self, project, *arguments, restless):
        super().__init__(*arguments, restless=restless)
        self.met_archive_outage = False
        """If so, the client has played on without the records that it missed."""
        self._project, self._news, self._is_sending = project, SimpleQueue(), False

    @property
    def receipted(self):
        """The `seq` and `hash` that each of its receipts names."""
        claims = (jwt.decode(receipt, options={"verify_signature": False}) for receipt in self.receipts)
        return {(claim["seq"], claim["hash"]) for claim in claims}

    def run(self):
        given = json.dumps({"urls": self._urls, "token": self.client.token, "id": self.table})
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with subprocess.Popen(["node", "fault-player.js", given], cwd=self._project, **pipes) as node:
            reader = threading.Thread(target=self._read, args=[node.stdout], daemon=True)
            reader.start()
            try:
                self._play(node)
                if self.is_home:
                    eventually(lambda: self._has_every_receipt(node), "a receipt for each game")
                    node.stdin.close()
                    assert node.wait(PATIENCE_S) == 0  # so a closed client leaves nothing running
            except Exception as error:
                self.failure = error
            finally:
                node.kill()
                reader.join()

    def _read(self, lines):
        for line in lines:
            self._news.put(line)

    def _play(self, node):
        while not self.done.is_set():
            self._catch_up(node)
            if self._view and not self._is_sending and (command := self._choose()):
                self._is_sending = True
                print(json.dumps(command | {"id": next(self._ids)}), file=node.stdin)

    def _has_every_receipt(self, node):
        print("null", file=node.stdin)
        self._catch_up(node)
        settled = self.client.records(self.table, "game_settled")
        return {(record["seq"], record["hash"]) for record in settled} & set(self.seen) <= self.receipted

    def _catch_up(self, node):
        assert node.poll() is None, "Node has exited"
        try:
            self._note(json.loads(self._news.get(timeout=_LOOK_EVERY_S)))
            while True:
                self._note(json.loads(self._news.get_nowait()))
        except Empty:
            pass

    def _note(self, news):
        match news:
            case {"view": view}:
                self._view = view
            case {"seen": seen}:
                self.seen += map(tuple, seen)
            case {"answer": answer}:
                self.answers.append(Answer(**answer))
                self._is_sending = False
            case {"receipts": receipts}:
                self.receipts = receipts
            case {"socket": _}:
                self.retries += bool(self.seen)
            case {"gap": _}:
                self.met_archive_outage = True
