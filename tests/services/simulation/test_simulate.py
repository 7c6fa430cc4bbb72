import json
import re
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from events.log.export_reader import read_log
from services.audit.verify import verify
from services.cli import app
from services.cli.terminal import CommandError
from services.simulation import session
from services.simulation.estimates import mean, rate
from services.simulation.session import Contestant

ROOT = Path(__file__).parents[3]
SHORT = {"videtwolle": "build_cap=2", "vidrasso": "target=1", "vswp": "max_hands=3"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("mine", None)


def simulate(words):
    return CliRunner().invoke(app, ["simulate", *words.split()], catch_exceptions=False).stdout


def verdict_on(file):
    with Path(file).open("rb") as log:
        return verify(*read_log(log))


@pytest.mark.parametrize("game", SHORT)
def test_the_log_of_a_simulation_verifies(game):
    Path("example.py").write_text((ROOT / "examples/bot.py").read_text())
    words = f"{game} --games 3 --option {SHORT[game]} --bot random --bot example.py:choose --json --seed 5"
    summary = json.loads(simulate(f"{words} --out log"))
    verdict = verdict_on("log")
    assert (verdict.ok, verdict.games, verdict.judged_through) == (True, 3, verdict.head.seq)
    assert sum(score["wins"] for score in summary["scores"]) + summary["rollovers"] >= 3
    assert json.loads(simulate(words)) == summary


def test_the_seed_decides_the_results():
    first, again, other = (
        simulate(f"videtwolle --games 8 --seed {seed}").splitlines()[2:] for seed in (1, 1, 2)
    )
    assert first == again != other
    assert [line.split()[1] for line in first] == ["strong", "random"]


def test_the_manuals_bot_plays():
    manual = (ROOT / "docs/bots.md").read_text()
    Path("mine.py").write_text(re.search(r"(?s)```python\n(.*?)```", manual)[1])
    assert "mine:choose" in simulate(re.search(r"croupier simulate (.*)", manual)[1] + " --games 3")
    assert verdict_on("games.jsonl").ok


def test_what_a_bot_prints_stays_out_of_the_summary():
    Path("mine.py").write_text("def f(view):\n    print('hm')\n    return {'type': 'ready'}")
    summary = json.loads(simulate("videtwolle --games 1 --bot mine:f --bot random --json"))
    assert summary["scores"][0]["net_isk_per_game"]["low"] is None


def test_nobody_runs_out_of_isk(monkeypatch):
    monkeypatch.setattr(session, "MAX_ISK", 300)
    players = [Contestant("spender", lambda view: view["you"]["legal"][0]), Contestant("random", "random")]
    summary = session.simulate("videtwolle", players, games=200, seed=3)
    assert min(score.net_isk for score in summary.scores) < -300


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (
            "return view['nope']",
            r"In game 1, mine:f \(seat 0\) crashed: KeyError: 'nope' \(.*mine.py, line 2\)",
        ),
        ("raise SystemExit", "crashed: SystemExit"),
        ("return None", "returned None, which is no move of this game"),
        ("return {'type': 'leave'}", "which is no move of this game"),
        ("return {'type': 'discard', 'card': 'WP1'}", r'was refused: .* Legal: .*\{"type":"ready"\}'),
    ],
)
def test_a_bot_that_fails_is_told_why_and_the_log_so_far_is_kept(body, complaint):
    Path("mine.py").write_text(f"def f(view):\n    {body}")
    with pytest.raises(CommandError, match=complaint):
        simulate("videtwolle --bot mine:f --bot random --out log")
    assert verdict_on("log").ok


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("chess", "no such game. Choose from: videtwolle"),
        ("vidrasso --bot random", "Vidrasso is for 2 seats"),
        ("vidrasso --option steak=5", "no field `steak`"),
        ("vidrasso --option stake=1000000000", "Bots play for at most"),
        ("vidrasso --bot clever", "is no bot"),
        ("vidrasso --bot absent:f", "absent can't be loaded: ModuleNotFoundError"),
        ("vidrasso --bot absent.py:f", "absent.py can't be loaded: FileNotFoundError"),
        ("vidrasso --bot json:f", "json has no function named f"),
        ("vidrasso --out no/such/folder", "can't write no/such/folder"),
    ],
)
def test_bad_input_is_explained_and_overwrites_nothing(words, complaint):
    Path("log").write_text("precious")
    with pytest.raises(CommandError, match=complaint):
        simulate(f"--out log {words}")
    assert Path("log").read_text() == "precious"


def test_the_intervals_are_the_textbooks():
    assert (rate(81, 263).low, rate(81, 263).high) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert (rate(0, 20).low, rate(0, 20).high) == pytest.approx((0, 0.1611), abs=1e-4)
    assert (mean([0, 2]).low, mean([0, 2]).high) == pytest.approx((-0.96, 2.96), abs=1e-2)
