"""What the service's signatures prove, and that they never accuse an honest service."""

import json
from functools import cache
from io import BytesIO
from itertools import count
from types import SimpleNamespace

import jwt
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from engine.shuffle import commitment
from engine.table import commands as c
from engine.testing import Driver
from engine.videtwolle.messages import Ready
from events.log.export_reader import Unreadable, read_log
from events.log.receipt import SigningKey
from events.log.record import Head
from services.audit.verify import verify
from services.audit.verify.claims import Claims
from services.cli import app
from tests.services.audit.exports import Log, Stream, saved_log
from tests.services.audit.verify.test_tournaments import held, logs_of

KEY, STRANGERS = SigningKey("11" * 32), SigningKey("22" * 32)


def played(second_entropy="bob"):
    table = Driver("videtwolle", seats=2, turn_ms=1000).sit("ann", commitment=commitment("ann")).sit("bob")
    table.outage(2500).outage(2500).play("ann", c.RevealEntropy("ann"))
    for _ in range(3):
        entropy = f"{second_entropy} {table.now}"
        table.play("bob", c.CommitEntropy(commitment(entropy))).outage(3000).wait(1).outage(3000)
        while table.view().to_act:
            table.time_out()
        table.deal().play("bob", c.RevealEntropy(entropy))
    return table.play(table.view().to_act[0], Ready())


@cache
def honest():
    return Stream(played())


def head_of(record):
    return Head(record["seq"], record["hash"])


def signed(log, key=KEY):
    return Log(
        log.header | {"receipt": key.sign(log.header["table"], Head(**log.header["head"]))}, log.records
    )


@pytest.fixture
def run(tmp_path):
    """`croupier verify --json`, with the service's keys unless told otherwise."""
    keys = tmp_path / "jwks.json"
    keys.write_bytes(msgspec.json.encode({"keys": [KEY.public]}))

    def run(log, *receipts, keys=keys, as_json=True):
        (file := tmp_path / "log.jsonl").write_bytes(log.saved())
        flags = [
            *(["--keys", keys] if keys else []),
            *(word for one in receipts for word in ("--receipt", one)),
        ]
        done = CliRunner().invoke(
            app, ["verify", str(file), *["--json"] * as_json, *map(str, flags)], catch_exceptions=False
        )
        if not as_json:
            return done.exit_code, done.stdout
        verdict = json.loads(done.stdout or "{}")
        assert verdict.get("ok", False) == (done.exit_code == 0)
        return (
            done.exit_code,
            verdict.get("signed"),
            verdict.get("proof"),
            verdict.get("reason") or done.stderr,
            verdict.get("set_aside"),
        )

    return run


def test_a_receipt_is_an_ordinary_jws_whose_key_is_named_by_its_thumbprint():
    key = SigningKey(
        "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"
    )  # RFC 8037, appendix A
    assert key.public.kid == "kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k"
    receipt = key.sign("t1", Head(7, "ab" * 32))
    assert jwt.decode(receipt, jwt.PyJWK(msgspec.to_builtins(key.public))) == {
        "table": "t1",
        "seq": 7,
        "hash": "ab" * 32,
    }


def test_an_honest_log_is_signed_only_if_the_keys_say_so(run):
    log = honest().export()
    kept = KEY.sign("t1", head_of(log.records[30]))
    assert run(signed(log), f' "{kept[:40]}\n{kept[40:]}" ')[:3] == (0, True, False)
    assert run(signed(log), keys=None)[:3] == run(log)[:3] == (0, False, False)


def test_one_receipt_from_another_history_convicts_a_signed_log(run):
    log, other = honest().export(), Stream(played("other")).export()
    kept = KEY.sign("t1", head_of(other.records[40]))
    assert run(signed(log), kept)[:3] == (1, True, True)
    assert run(log, kept)[:3] == (1, False, False)  # anybody could have made this log
    evidence = Log(
        signed(log).header | {"receipts": [kept, KEY.sign("t1", Head(9999, "ab" * 32))]}, log.records
    )
    assert run(evidence)[:3] == (1, True, True)
    assert run(evidence, keys=None)[:3] == (1, False, False)


def test_two_receipts_that_disagree_convict_with_any_log(run):
    both = [KEY.sign("t1", Head(9999, digit * 64)) for digit in "ab"]
    assert run(honest().export(), *both)[:3] == (1, False, True)


@pytest.mark.parametrize("game", [None, 3])
def test_a_signed_log_that_breaks_the_rules_convicts_and_one_edited_afterwards_does_not(run, game):
    log = signed(honest().export(game=game))
    [*_, last] = (record for record in log.records if record["type"] in ("escrow_paid", "escrow_rolled_over"))
    last["data"]["amount"] += 1
    assert run(signed(log.rechained()))[:3] == (1, True, True)
    assert run(log.rechained())[:3] == run(log)[:3] == (1, False, False)


def backdate(log):
    log.records[-1]["at"] -= 10**6


def overpay_and_backdate(log):
    log.first("escrow_funded")["data"]["amount"] += 1
    backdate(log)


def empty_a_commit(log):
    place = log.records.index(log.first("turn_timed_out"))
    while log.records[place]["type"] != "commanded":
        del log.records[place]


def add_a_later_versions_record(log):
    log.first("deal_locked")["type"] = "deal_sealed"


def add_a_later_versions_field(log):
    log.first("deal_locked")["data"]["wax"] = "red"


@pytest.mark.parametrize(
    ("edit", "is_proof"),
    [
        *((edit, True) for edit in (backdate, overpay_and_backdate, empty_a_commit)),
        *((edit, False) for edit in (add_a_later_versions_record, add_a_later_versions_field)),
    ],
)
def test_a_signed_fault_is_proof_unless_a_later_version_could_explain_it(edit, is_proof):
    edit(log := honest().export(game=3 if edit is backdate else None))
    log = log.rechained()
    verdict = verify(*read_log(BytesIO(log.saved())), claims=Claims((Head(**log.header["head"]),), True))
    assert (verdict.ok, verdict.signed, verdict.proof) == (False, True, is_proof)


@pytest.mark.parametrize(
    ("receipt", "why"),
    [
        (STRANGERS.sign("t1", Head(9, "ab" * 32)), "isn't signed by any of these keys"),
        (
            jwt.encode({"table": "t1", "seq": 9, "hash": "ab"}, None, "none", {"kid": KEY.public.kid}),
            "damaged",
        ),
        (
            KEY.sign("t1", Head(9, "ab" * 32))[:-86] + KEY.sign("t1", Head(9, "cd" * 32))[-86:],
            "isn't signed",
        ),
        (KEY.sign("t2", Head(9, "ab" * 32)), "is for the table t2"),
        (KEY.sign("t1", Head(9999, "ab" * 32)), "lies outside this log"),
        ("9:" + "ab" * 32, "damaged"),
    ],
    ids=["a stranger's", "unsigned", "altered", "another table's", "beyond", "a bare hash"],
)
def test_a_forged_or_stray_receipt_accuses_nobody_and_hides_no_proof(run, receipt, why):
    log = signed(honest().export())
    true, false = KEY.sign("t1", head_of(log.records[30])), KEY.sign("t1", Head(31, "ab" * 32))
    for receipts, expected in [
        ([receipt], (2, True, False)),
        ([true, receipt], (2, True, False)),
        ([receipt, false], (1, True, True)),
        ([false, receipt], (1, True, True)),
    ]:
        for found in run(log, *receipts), run(Log(log.header | {"receipts": receipts}, log.records)):
            assert (found[:3], [why in one for one in found[4]]) == (expected, [True]), found


def test_what_was_set_aside_is_told_beside_the_verdict(run):
    log = signed(honest().export())
    status, told = run(log, "junk", KEY.sign("t1", Head(31, "ab" * 32)), as_json=False)
    assert (status, "PROOF" in told, "Set aside: Receipt 1 on the command line" in told) == (1, True, True)
    status, told = run(log, "junk", as_json=False)
    assert (status, told.startswith("UNCONFIRMED"), "Sound" in told) == (2, True, False)


@pytest.mark.parametrize("junk", ["x", 7, {"a": []}, "\ud800", STRANGERS.sign("t1", Head(9, "ab" * 32))])
def test_junk_in_an_evidence_files_header_hides_no_proof(run, junk):
    log = honest().export()
    both = [KEY.sign("t1", Head(9999, digit * 64)) for digit in "ab"]
    evidence = Log(log.header | {"receipt": junk, "receipts": [junk, *both]}, log.records)
    status, _, proof, _, set_aside = run(evidence)
    assert (status, proof, len(set_aside)) == (1, True, 2)


def test_a_wrong_bare_hash_hides_no_later_breach_of_the_rules(run):
    (log := honest().export()).first("escrow_funded")["data"]["amount"] += 1
    log = signed(log.rechained())
    evidence = Log(log.header | {"hashes": [{"seq": 2, "hash": "ab" * 32}]}, log.records)
    assert run(evidence) == run(log)
    assert run(evidence)[:3] == (1, True, True)


def test_a_bad_receipt_for_one_of_a_tournaments_logs_hides_no_proof_in_another(run):
    first, second, *others, last = map(signed, logs_of(held()))
    second = signed(second, STRANGERS)
    stray = KEY.sign(second.header["table"], Head(9999, "ab" * 32))
    whole = SimpleNamespace(saved=lambda: b"".join(log.saved() for log in (first, second, *others, last)))
    status, _, proof, _, set_aside = run(whole, "junk", stray, KEY.sign("t9", Head(1, "ab" * 32)))
    assert (status, proof, len(set_aside)) == (2, False, 4)
    status, _, proof, _, set_aside = run(whole, stray, KEY.sign(last.header["table"], Head(2, "ab" * 32)))
    assert (status, proof, len(set_aside)) == (1, True, 2)


def test_nor_does_it_hide_the_proof_of_a_false_result_at_another_table(run):
    told = count()

    def tell(scores):
        return [msgspec.structs.replace(scores[0], net=999), scores[1]] if next(told) else scores

    own, honest_table, *others = map(signed, logs_of(held(tell)))
    logs = own, signed(honest_table, STRANGERS), *others
    status, _, proof, reason, _ = run(SimpleNamespace(saved=lambda: b"".join(log.saved() for log in logs)))
    assert (status, proof, "isn't the one that was played" in reason) == (1, True, True)


def test_keys_that_cannot_be_used_are_named_and_a_receipt_needs_keys(run, tmp_path):
    log = signed(honest().export())
    (junk := tmp_path / "junk.json").write_text("[]")
    assert [run(log, keys=file)[0] for file in (junk, tmp_path / "absent.json")] == [2, 2]
    assert "jwks.json" in run(log, keys=junk)[3]
    assert run(log, log.header["receipt"], keys=None)[0] == 2
    assert run(signed(log, STRANGERS))[0] == 2


@settings(max_examples=150, deadline=None)
@given(data=st.data())
def test_nothing_that_a_holder_does_to_an_honest_log_proves_anything(data):
    """Anyone can get a true receipt for any record, cut the file, drop its secrets and edit its header."""
    source = data.draw(st.sampled_from([honest().saved("ann"), saved_log("videtwolle"), saved_log("vswp")]))
    header, records = Log.parsed(source)
    end = data.draw(st.integers(1, min(len(records), 250)))
    starts = [0, *(place for place, record in enumerate(records[:end]) if record["type"] == "commanded")]
    start = data.draw(st.sampled_from(starts) | st.just(0) | st.integers(0, end - 1))
    dropped = data.draw(
        st.sets(st.sampled_from([r["seq"] for r in records if "secret" in r][:80]), max_size=3)
    )
    kept = [
        {k: v for k, v in r.items() if k != "secret" or r["seq"] not in dropped} for r in records[start:end]
    ]
    header = header | {
        "head": msgspec.to_builtins(head_of(kept[-1])),
        "game": data.draw(st.none() | st.integers(0, 4)),
    }
    if start:
        header["previous"] = msgspec.to_builtins(head_of(records[start - 1]))
    invented = data.draw(st.lists(st.just(Head(end, "ab" * 32)), max_size=1))
    claims = Claims((head_of(kept[-1]),), are_signed=True)
    try:
        verdict = verify(*read_log(BytesIO(Log(header, kept).saved())), invented, claims=claims)
    except Unreadable:
        return
    assert (verdict.signed, verdict.proof) == (True, False), verdict.reason
