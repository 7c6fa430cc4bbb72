"""`croupier follow` and `verify --proof`, on a running service; and `follow` when the journal goes back."""

import json

import httpx
import pytest

from events.log.checkpoint import Checkpoint, Proof
from events.log.receipt import SigningKey
from services.cli import following, service
from services.cli.terminal import CommandError
from tests.processes import CROUPIER, Process, croupier, eventually


def play(anyone, **settings):
    """Plays one game, and returns its table once the next has begun."""
    players = anyone.register(), anyone.register()
    table = players[0].create("videtwolle", seats=2, pause_ms=0, **settings)
    for command in {"type": "sit", "buy_in": 200}, {"type": "ready"}:
        for player in players:
            player.send(table, **command)
    anyone.wait_for(table, game_number=2)
    return table


def proof_of(anyone, table):
    path = f"/v1/tables/{table}/proof?game=1"
    return eventually(lambda: (reply := anyone.request("GET", path)).is_success and reply.text)


@pytest.mark.slow
def test_it_prints_each_listed_game_as_it_is_settled_with_no_live_secret(anyone):
    after = anyone.get("/v1/journal", after=10**9)["through"]
    with Process([*CROUPIER, "follow", "--url", anyone.url, "--after", after, "--records"]) as follower:
        proof_of(anyone, unlisted := play(anyone, listed=False))
        table = play(anyone)
        item = json.loads(follower.wait_for_output(f".*{table}.*\n")[0])
        assert unlisted not in follower.output
    first, records = item["result"]["first_seq"], anyone.records(table)
    assert item["records"] == records[first - 1 : item["seq"]]
    assert (item["records"][-1]["type"], item["records"][-1]["hash"]) == ("game_settled", item["hash"])
    seeds = [record for record in item["records"] if record["type"] == "seed_committed"]
    assert [(seed["data"]["game"], "secret" in seed) for seed in seeds] == [(2, False)]


@pytest.mark.slow
def test_verify_checks_a_proof_however_it_was_saved_and_sets_aside_any_other(anyone, tmp_path):
    table, other = play(anyone), play(anyone)
    others_proof, proof = proof_of(anyone, other), proof_of(anyone, table)
    (tmp_path / "log").write_text(anyone.call("GET", f"/v1/tables/{table}/export?game=1").text)

    def verify(text, keys="/v1/journal/key", encoding="utf-8"):
        (tmp_path / "keys").write_text(anyone.call("GET", keys).text, encoding)
        (tmp_path / "proof").write_text(text, encoding)
        done = croupier("verify", "log", "--keys", "keys", "--proof", "proof", "--json", cwd=tmp_path)
        verdict = json.loads(done.stdout)
        return done.returncode, verdict["reason"] or [
            (one["game"], one["position"]) for one in verdict["journal"]
        ]

    position = int(proof.split()[2])
    assert verify(proof) == (0, [(1, position)])
    assert verify(proof.replace("\n", "\r\n"), "/.well-known/jwks.json", "utf-16") == (0, [(1, position)])
    altered = "The proof in proof is altered, or is of no game in this log."
    assert (
        verify(others_proof)
        == verify(proof.replace(f"index {position}", f"index {position + 1}"))
        == (2, altered)
    )
    assert verify(proof.replace("\ncroupier/", "\ncroupier/0")) == (
        2,
        "The proof in proof isn't signed by any of these keys.",
    )
    assert "garbled" in verify(proof, encoding="cp1252")[1]


def followed(replies, after, capsys, hash=""):
    """The positions that were printed, each request's `after`, and the error that ended it."""
    asked, replies = [], iter(replies)

    def answer(request):
        asked.append(int(request.url.params.get("after", after)))
        if isinstance(reply := next(replies), Exception):
            raise reply
        return reply

    client = httpx.Client(transport=httpx.MockTransport(answer), base_url="http://here")
    with pytest.raises(CommandError) as ended:
        following.print_entries(client, after, hash, with_records=False)
    return (
        [json.loads(line)["position"] for line in capsys.readouterr().out.splitlines()],
        asked,
        str(ended.value),
    )


def page(positions, size, restores=(), origin="ours"):
    restores = [{"at": place, "kept": kept} for place, kept in enumerate(restores)]
    items = [{"position": position, "type": "game"} for position in positions]
    return httpx.Response(
        200, json={"items": items, "through": size - 1, "size": size, "origin": origin, "restores": restores}
    )


def problem(status, code):
    return httpx.Response(status, json={"code": code, "detail": "No."})


def test_it_resumes_after_an_outage_and_stops_only_for_what_will_not_pass(capsys, monkeypatch):
    monkeypatch.setattr(service, "sleep", lambda _: None)
    outage = (
        httpx.ReadError("reset"),
        problem(503, "unavailable"),
        problem(429, "rate_limited"),
        httpx.Response(502),
    )
    replies = page([0, 2], size=4), *outage, page([4], size=5), problem(503, "archive_damaged")
    assert followed(replies, -1, capsys) == ([0, 2, 4], [-1, 3, 3, 3, 3, 3, 4], "No. (archive_damaged)")


@pytest.mark.parametrize("later", [page([], size=8), page([10], size=11, restores=[2, 8])])
def test_it_stops_if_a_restore_has_undone_entries_that_it_printed(capsys, later):
    printed, _, why = followed([page([9], size=10, restores=[2]), later], 8, capsys)
    assert (printed, why.endswith("--after 7")) == ([9], True)


def test_it_goes_on_after_a_restore_that_undid_none_of_them(capsys):
    replies = page([9], size=10), page([10], size=11, restores=[10]), problem(401, "unauthorized")
    assert followed(replies, 8, capsys)[0] == [9, 10]


def test_it_stops_if_another_journal_takes_the_place_of_its_own(capsys):
    printed, _, why = followed([page([9], size=10), page([10], size=99, origin="theirs")], 8, capsys)
    assert (printed, why) == ([9], "the journal was ours, and has been replaced by theirs")


def test_on_resuming_its_hash_tells_whether_a_restore_replaced_its_last_entry(capsys):
    note = Checkpoint("ours", 10, bytes(32)).signed(SigningKey("11" * 32))

    def resumed(proofs):
        replies = (
            page([9], 10, restores=[2]),
            httpx.Response(200, json={"proofs": proofs}),
            problem(401, "gone"),
        )
        printed, _, why = followed(replies, 8, capsys, hash="ab")
        return printed, why.endswith("--after 1")

    assert [resumed(proofs) for proofs in ({"ab": Proof(8, [], note).text()}, {})] == [
        ([9], False),
        ([], True),
    ]
