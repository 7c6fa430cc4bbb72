"""`croupier monitor`, against a service that holds the signing key and tells lies."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from events.log import checkpoint
from events.log.checkpoint import Checkpoint
from events.log.receipt import SigningKey
from services.cli import monitoring, service
from tests.processes import croupier, free_port
from tests.services.features.journal.outcomes import made_up, merkle_root

HASHES = [made_up(number).hash for number in range(800)]
KEY, OTHER_KEY = SigningKey("11" * 32), SigningKey("22" * 32)


class Liar:
    """Signs for `hashes`. It serves tiles and bundles of `tiled` and `bundled`, if those are set."""

    def __init__(self):
        self.hashes, self.origin, self.key, self.published = HASHES[:300], "croupier/test", KEY, KEY
        self.tiled = self.bundled = None

    def answer(self, path):
        if path == "checkpoint":
            return (
                Checkpoint(self.origin, len(self.hashes), merkle_root(self.hashes)).signed(self.key).encode()
            )
        if path == "key":
            return checkpoint.verifier_key(self.origin, self.published.public.raw).encode()
        level, number, width = re.fullmatch(r"tile/(\w+)/(\d+)(?:\.p/(\d+))?", path).groups()
        indexes = range(256 * int(number), 256 * int(number) + int(width or 256))
        if level == "entries":
            return checkpoint.bundle((self.bundled or self.hashes)[indexes.start : indexes.stop])
        span, hashes = 256 ** int(level), self.tiled or self.hashes
        return b"".join(merkle_root(hashes[index * span : (index + 1) * span]) for index in indexes)


@pytest.fixture
def liar():
    liar = Liar()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(liar.answer(self.path.removeprefix("/v1/journal/")))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        liar.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield liar
        server.shutdown()


@pytest.fixture
def monitor(liar, tmp_path, capsys):
    def run():
        status = monitoring.run(liar.url, tmp_path / "state.json", as_json=True)
        return status, json.loads(capsys.readouterr().out)

    return run


def test_a_journal_that_only_grows_is_sound(liar, monitor):
    previous = None
    for size in 0, 1, 1, 255, 256, 257, 512, 800:
        liar.hashes = HASHES[:size]
        status, verdict = monitor()
        assert (status, verdict["ok"], verdict["previous_size"], verdict["size"]) == (0, True, previous, size)
        previous = size


LIES = {
    "drops an old entry": ({"hashes": HASHES[:7] + HASHES[8:400]}, "first 300 entries have changed"),
    "drops its last entry": ({"hashes": HASHES[:299]}, "shrunk"),
    "reorders": ({"hashes": [HASHES[1], HASHES[0], *HASHES[2:400]]}, "first 300 entries have changed"),
    "forks at the same size": ({"hashes": [*HASHES[:299], HASHES[799]]}, "first 300 entries have changed"),
    "forks, and serves the old tiles": ({"hashes": HASHES[1:401], "tiled": HASHES}, "tiles aren't those"),
    "serves other entries": ({"hashes": HASHES[:400], "bundled": HASHES[1:]}, "new entries aren't those"),
    "serves too few entries": ({"hashes": HASHES[:400], "bundled": HASHES[:399]}, "doesn't hold the 144"),
    "starts a new journal": ({"origin": "croupier/another"}, "replaced"),
    "signs with an unpublished key": ({"key": OTHER_KEY}, "isn't signed"),
}


@pytest.mark.parametrize(("lie", "words"), LIES.values(), ids=LIES)
def test_a_lie_is_a_fault_at_every_later_run(liar, monitor, lie, words):
    _, first = monitor()
    vars(liar).update(lie)
    for status, verdict in monitor(), monitor():
        assert (status, verdict["ok"], words in verdict["reason"]) == (1, False, True)
        assert verdict["kept"] == first["latest"] != verdict["latest"]


def test_a_new_key_is_reported_once_and_cannot_hide_a_fork(liar, monitor):
    monitor()
    liar.key = liar.published = OTHER_KEY
    assert [(status, len(verdict["new_keys"])) for status, verdict in (monitor(), monitor())] == [
        (0, 1),
        (0, 0),
    ]
    liar.hashes = HASHES[1:]
    assert monitor()[0] == 1


def test_what_cannot_be_checked_is_no_fault_and_loses_no_state(liar, monitor, tmp_path, monkeypatch):
    monitor()
    saved = (state := tmp_path / "state.json").read_text()
    monkeypatch.setattr(service, "sleep", lambda _: None)
    url, liar.url = liar.url, f"http://127.0.0.1:{free_port()}"
    assert (monitor()[0], state.read_text()) == (2, saved)
    liar.url = url
    state.write_text(saved[:-9])
    assert (monitor()[0], state.read_text()) == (2, saved[:-9])
    state.write_text(saved, encoding="utf-16")
    assert monitor()[1]["previous_size"] == 300


def test_a_journal_of_one_game_has_one_entry(liar, tmp_path):
    liar.hashes = HASHES[:1]
    first, second = (croupier("monitor", "--state", tmp_path / "state", "--url", liar.url) for _ in range(2))
    assert first.stdout.endswith("the journal has 1 entry.\n")
    assert second.stdout.endswith("from 1 entry to 1.\n")


def test_a_fault_is_printed_with_both_checkpoints(liar, tmp_path):
    def run():
        return croupier("monitor", "--state", tmp_path / "state", "--url", liar.url)

    assert run().stdout == "Sound. This is the first run, and the journal has 300 entries.\n"
    liar.hashes = HASHES[1:]
    done = run()
    assert (done.returncode, done.stdout.startswith("FAULT: "), done.stdout.count("— croupier/test ")) == (
        1,
        True,
        2,
    )
