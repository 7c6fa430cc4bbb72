"""`croupier verify`, as a person runs it."""

import json
import re
import subprocess

import pytest
from typer.testing import CliRunner

from engine.shuffle import commitment
from engine.table import commands as c
from engine.table.hosting import registry
from engine.testing import Driver
from engine.videtwolle.messages import Ready
from services.cli import app
from tests.client import Client, seated
from tests.processes import CROUPIER, PATIENCE_S, Api, Worker, croupier, environment
from tests.services.audit.exports import Stream, verdict_on

HOSTILE = "Zoë\x1b[2J\x9b\u202e\r"


@pytest.fixture
def log():
    table = Driver("videtwolle", seats=2).sit(HOSTILE, commitment=commitment("x")).sit("bob")
    table.play(0, c.RevealEntropy("x"))
    return Stream(table.play(0, Ready()).play(1, Ready()).deal().play(1, c.SitOut())).export()


@pytest.fixture
def verify(tmp_path):
    def run(saved, *flags):
        (tmp_path / "log").write_bytes(saved)
        result = CliRunner().invoke(app, ["verify", str(tmp_path / "log"), *flags], catch_exceptions=False)
        assert all(line.isprintable() for line in (result.stdout + result.stderr).split("\n"))
        return result

    return run


def test_a_sound_log_exits_with_0_and_says_how_far_it_was_judged_and_whose_entropy_was_fresh(verify, log):
    result = verify(log.saved())
    assert result.exit_code == 0
    assert f"Records 1 to {log.first('game_settled')['seq']} are exactly" in result.stdout
    assert "The rest is a running game." in result.stdout
    assert re.search(r"Entropy of Zoë\\x1b\[2J\\x9b\\u202e\\r \(.+\): fresh in 1 of 1 games", result.stdout)
    assert "Entropy of Bob (bob): fresh in 0 of 1 games." in result.stdout


def test_a_fault_exits_with_1_and_names_its_record(verify, log):
    seated = log.first("player_seated")
    seated["data"]["name"] = "Eve"
    forged = log.rechained().saved()
    result = verify(forged)
    assert result.exit_code == 1
    assert result.stdout.startswith(f"FAULT at record {seated['seq']}: ")
    verdict = json.loads(verify(forged, "--json").stdout)
    assert (verdict["ok"], verdict["seq"], verdict["judged_through"]) == (False, seated["seq"], 2)


def test_an_unreadable_file_exits_with_2_and_names_the_cause(verify):
    error = json.dumps({"code": "x", "detail": HOSTILE}).encode()
    result = verify(error)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "it is an error from the service" in result.stderr
    verdict = json.loads(verify(error, "--json").stdout)
    assert (verdict["ok"], verdict["seq"], verdict["judged_through"]) == (False, None, 0)


def test_a_file_that_cannot_be_opened_exits_with_2(tmp_path):
    for path, cause in (tmp_path, "Is a directory"), (tmp_path / "absent", "No such file"):
        result = CliRunner().invoke(app, ["verify", str(path)])
        assert result.exit_code == 2
        assert cause in result.stderr


def test_a_receipt_may_name_any_record_in_any_case(verify, log):
    third = log.records[2]["hash"]
    assert verify(log.saved(), "--head", f" 3: {third.upper()}").exit_code == 0
    assert verify(log.saved(), "--head", f"3:{third}", "--head", f"4:{third}").exit_code == 1
    assert verify(log.saved(), "--head", third).exit_code == 2


def test_standard_input_is_read_and_a_name_beyond_the_terminals_encoding_is_escaped(log):
    result = subprocess.run(
        [*CROUPIER, "verify", "-"],
        input=log.saved().decode().encode("utf-16"),
        env=environment({"PYTHONIOENCODING": "cp1251"}),
        capture_output=True,
        timeout=PATIENCE_S,
        check=False,
    )
    assert (result.returncode, result.stderr) == (0, b"")
    assert rb"Entropy of Zo\xeb" in result.stdout


@pytest.mark.slow
def test_what_a_running_service_exports_is_sound(redis_url):
    with Worker(redis_url), Api(redis_url) as api:
        anyone = Client(api.url)
        ann, bob = anyone.register("Zoë"), anyone.register("李雷")
        for game in registry.games():
            table = seated(game.id, ann, bob, pause_ms=0)
            bob.send(table, "leave")
            while not (view := ann.view(table))["last_result"]:
                ann.send(table, **view["you"]["legal"][-1])
            settled = ann.wait_for(table, status="waiting")["seq"]
            receipt = bob.send(table, "sit", buy_in=1000)["seq"]
            ann.wait_for(table, game_number=2)
            for caller in anyone, ann, bob:
                for query, games in ("", 1), ("?game=1", 1), ("?game=2", 0):
                    verdict = verdict_on(caller.call("GET", f"/v1/tables/{table}/export{query}").content)
                    assert (verdict.ok, verdict.games) == (True, games), verdict.reason
                    assert view["last_result"]["last_seq"] < verdict.judged_through
                    assert (verdict.judged_through <= settled) == (query == "?game=1")
                    assert (verdict.judged_through >= receipt) == (query != "?game=1")
        exported = croupier("export", table, "--url", api.url).stdout
    assert exported.isascii()
    assert verdict_on(exported.encode()).ok
