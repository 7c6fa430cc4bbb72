"""Reveals and signed receipts, with real processes."""

import json
import shutil

import jwt
import pytest
from redis import Redis as Connection

from engine.shuffle import commitment
from events.redis.keys import SHARDS
from tests.client import Client, refused
from tests.end_to_end.play import GAME, dealt, finish
from tests.processes import Api, Redis, Worker, croupier


def claims(caller, receipt):
    keys = jwt.PyJWKSet.from_dict(caller.get("/.well-known/jwks.json"))
    return jwt.decode(receipt, keys[jwt.get_unverified_header(receipt)["kid"]])


def receipt_for(caller, table, **query):
    return caller.get(f"/v1/tables/{table}/receipt", **query)["receipt"]


def test_a_worker_deals_without_a_missing_reveal_and_verify_says_who_withheld(anyone, ann, bob, tmp_path):
    table = ann.create(GAME, seats=2, reveal_ms=1500)
    ann.send(table, "sit", buy_in=100, commitment=commitment("åsa"))
    with refused(409, "no_reveal_due"):
        ann.send(table, "reveal_entropy", entropy="åsa")
    view = bob.send(table, "sit", buy_in=100, commitment=commitment("bo"))
    assert (view["status"], view["you"]["reveal"], view["reveal_ms"]) == ("waiting", True, 1500)
    ann.send(table, "reveal_entropy", entropy="åsa")
    lead = anyone.wait_for(table, status="playing")["to_act"][0]
    finish(table, *(ann, bob)[:: -1 if lead else 1])
    (log := tmp_path / "log.jsonl").write_bytes(anyone.call("GET", f"/v1/tables/{table}/export").content)
    counts = json.loads(croupier("verify", log, "--json").stdout)["entropy"]
    assert [(one["revealed"], one["missed"]) for one in counts] == [(1, 0), (0, 1)]
    assert (
        f"Game 1: dealt with the reveal of {ann.name}. Withheld by {bob.name}."
        in croupier("verify", log).stdout
    )
    story = croupier("replay", log).stdout
    assert f"took the reveal of {ann.name}" in story
    assert f"without the entropy that {bob.name} had committed to" in story


def test_a_receipt_names_any_record_and_an_export_carries_one_for_its_head(anyone, ann, bob):
    table, *_ = dealt(ann, bob)
    header, records = anyone.export(table)
    assert (
        claims(anyone, header["receipt"])
        == claims(anyone, receipt_for(anyone, table))
        == {"table": table, **header["head"]}
    )
    assert claims(anyone, receipt_for(anyone, table, seq=3)) == {
        "table": table,
        "seq": 3,
        "hash": records[2]["hash"],
    }
    with refused(404, "not_found"):
        receipt_for(anyone, table, seq=len(records) + 1)


def test_all_nodes_share_a_key_and_every_earlier_one_stays_published(redis_url):
    def kids(caller):
        return [key["kid"] for key in caller.get("/.well-known/jwks.json")["keys"]]

    with Api(redis_url) as one, Api(redis_url) as other:
        ann = Client(one.url).register()
        table = ann.create(GAME)
        receipts, [first] = [receipt_for(ann, table)], kids(ann)
        assert receipt_for(ann.via(other.url), table) == receipts[0]

        with Connection.from_url(redis_url) as client:
            assert client.delete(SHARDS[0].signing_keys)
        assert kids(ann) == [first]

        assert croupier("rotate-key", "--redis-url", redis_url).returncode == 0
        assert croupier("rebuild", "--redis-url", redis_url).returncode == 0
        receipts.append(receipt_for(ann.via(other.url), table))
        other.env = {"CROUPIER_SIGNING_KEY": "ab" * 32}
        receipts.append(receipt_for(ann.via(other.restart().url), table))

        signers = [jwt.get_unverified_header(receipt)["kid"] for receipt in receipts]
        assert (signers[0], len(set(signers)), sorted(kids(ann))) == (first, 3, sorted(signers))
        assert {claims(ann, receipt)["table"] for receipt in receipts} == {table}
        assert {field for key in ann.get("/.well-known/jwks.json")["keys"] for field in key} == {
            "kid",
            "x",
            "kty",
            "crv",
            "alg",
            "use",
        }


@pytest.mark.parametrize(("command", "key"), [("api", "hunter2"), ("rotate-key", "ab" * 32)])
def test_a_key_that_cannot_be_used_is_refused_and_not_shown(redis_url, command, key):
    done = croupier(command, "--redis-url", redis_url, env={"CROUPIER_SIGNING_KEY": key})
    assert (done.returncode != 0, "CROUPIER_SIGNING_KEY" in done.stderr, key in done.stderr) == (
        True,
        True,
        False,
    )


def test_a_service_restored_from_an_older_copy_and_played_on_is_convicted_by_one_receipt(tmp_path):
    def verify(*flags):
        (log := tmp_path / "log.jsonl").write_bytes(anyone.call("GET", f"/v1/tables/{table}/export").content)
        (keys := tmp_path / "jwks.json").write_text(json.dumps(anyone.get("/.well-known/jwks.json")))
        return croupier("verify", log, "--keys", keys, "--receipt", kept, *flags)

    with Redis(data := tmp_path / "redis") as redis, Api(redis.url) as api, Worker(redis.url):
        anyone = Client(api.url)
        table, *players = dealt(anyone.register(), anyone.register())
        shutil.copytree(data, tmp_path / "older")
        kept = receipt_for(anyone, table, seq=finish(table, *players)["seq"])
        assert verify().returncode == 0

        redis.kill()
        shutil.rmtree(data)
        shutil.copytree(tmp_path / "older", data)
        redis.start()
        api.wait_until(api.is_ready)
        assert verify().returncode == 2  # a shorter log shows nothing yet
        finish(table, *players)
        convicted = verify()
        assert (convicted.returncode, "PROOF" in convicted.stdout) == (1, True)
        assert json.loads(verify("--json").stdout)["proof"]
