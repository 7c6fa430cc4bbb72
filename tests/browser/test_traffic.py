"""The benchmark's `browser` client sends what the browser sends, so that its figure is a player's."""

import json
import subprocess

from tests.browser.play import clicking, play_out, short_game
from tests.browser.profiles import BLANK
from tests.browser.programs import ROOT

REPLAY = """
import { readFileSync } from "node:fs";
import { Seat } from "./benchmarks/peers/croupier/client.mjs";
const seat = new Seat("browser", console.log);
seat.sitting();
for (const [way, text] of JSON.parse(readFileSync(0, "utf8"))) {
  const { type, token, card } = JSON.parse(text);
  if (way === "in") seat.hear(text);
  else if (type === "hello") seat.hello(token);
  else if (["build", "discard", "ready"].includes(type)) seat.move({ type, card });
}
"""


def shape(text):
    """A frame, with only the lengths of what is random."""
    frame = json.loads(text)
    return frame | {key: len(frame[key]) for key in ("id", "entropy", "commitment") if key in frame}


def test_given_the_same_updates_both_send_the_same_frames_and_a_move_needs_no_request(visit, ann, bob):
    table = short_game("videtwolle", ann, bob, pause_ms=0, reveal_ms=30_000)
    visitor, frames, requests = visit(BLANK, ann), [], []

    to_the_feed = []

    def overhear(socket):
        if socket.url.endswith("/me/live"):
            return socket.on("framesent", lambda text: to_the_feed.append(json.loads(text)))
        socket.on("framesent", lambda text: frames.append(("out", text)))
        return socket.on("framereceived", lambda text: frames.append(("in", text)))

    visitor.page.on("websocket", overhear)
    visitor.go(f"/#/table/{table}").sees("Game 1 of", within=".commentary")
    ann.wait_for(table, lambda view: view["you"]["committed"])
    visitor.page.on("request", lambda request: requests.append(request.url.removeprefix(visitor.url)))
    for number in 1, 2:
        play_out(table, ann, bob, by_hand=clicking(visitor))
        visitor.sees(f"Game {number + 1} of", within=".commentary")
    keys, *checks = requests
    assert keys == "/.well-known/jwks.json?"  # once for a browser, to check its first receipt
    assert [check.partition("?")[0] for check in checks] in (
        [],
        ["/v1/journal/proofs"],
    )  # one in five minutes
    assert to_the_feed == [{"type": "hello", "token": ann.token, "shows": table}]

    node = ["node", "--input-type=module", "--eval", REPLAY]
    benchmarks = subprocess.check_output(node, input=json.dumps(frames), cwd=ROOT, text=True).splitlines()
    hello, first_commitment, *rest = (
        shape(text) for way, text in frames if way == "out" and "heartbeat" not in text
    )
    assert first_commitment["type"] == "commit_entropy"  # for one who didn't sit from this browser
    assert [frame["type"] for frame in rest] == ["ready", "reveal_entropy"] * 2
    assert list(map(shape, benchmarks)) == [hello, *rest]
