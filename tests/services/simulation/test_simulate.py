import json
import re
import sys
from math import comb
from pathlib import Path

import pytest
from typer.testing import CliRunner

from engine.table.settings import Settings
from engine.testing import registered
from events.log.export_reader import read_log
from services.audit.verify import verify
from services.cli import app
from services.cli.terminal import CommandError
from services.simulation import session, spreading, summary
from services.simulation.estimates import mean, rate
from services.simulation.session import Contestant
from tests.engine.race import RELAY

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
    printed = json.loads(simulate(f"{words} --out log"))
    verdict = verdict_on("log")
    assert (verdict.ok, verdict.games, verdict.judged_through) == (True, 3, verdict.head.seq)
    assert sum(score["wins"] for score in printed["scores"]) + printed["rollovers"] >= 3
    assert json.loads(simulate(words)) == printed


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
    printed = json.loads(simulate("videtwolle --games 1 --bot mine:f --bot random --json"))
    assert printed["scores"][0]["net_isk_per_game"]["low"] is None


def test_nobody_runs_out_of_isk(monkeypatch):
    monkeypatch.setattr(session, "MAX_ISK", 300)
    players = [Contestant("spender", lambda view: view["you"]["legal"][0]), Contestant("random", "random")]
    found = summary.simulate("videtwolle", players, games=200, seed=3)
    assert min(score.net_isk for score in found.scores) < -300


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
    six = mean([0, 2], loss=0, win=2)  # mean 1, standard error 0.447, and Student's 2.571
    assert (six.low, six.high) == pytest.approx((1 - 1.150, 1 + 1.150), abs=0.01)


def test_three_wins_prove_little():
    strong = simulate("vidrasso --games 3 --seed 1").splitlines()[2]
    assert re.search(r" 3 +100.0% .* \+100.0 \(-\d+.\d to \+100.0\)", strong), strong


@pytest.mark.parametrize("games", [2, 3, 5, 10, 30])
@pytest.mark.parametrize(("seats", "chance"), [(2, 0.5), (2, 0.9), (2, 0.99), (4, 0.25), (10, 0.1)])
def test_an_interval_holds_the_truth_about_as_often_as_it_claims(games, seats, chance):
    win, truth, covered = 100 * (seats - 1), 100 * (chance * seats - 1), 0
    for wins in range(games + 1):
        found = mean([win] * wins + [-100] * (games - wins), -100, win, are_bounds=True)
        likelihood = comb(games, wins) * chance**wins * (1 - chance) ** (games - wins)
        covered += likelihood * (found.low <= truth <= found.high)
    assert covered > 0.94


@pytest.mark.slow
def test_the_results_and_the_log_are_the_same_on_any_number_of_cores(monkeypatch):
    monkeypatch.setattr(spreading, "ALONE_S", 0)
    Path("mine.py").write_text(
        "import os, random\n"
        "def f(view):\n"
        "    open(f'{os.getpid()}.pid', 'w').close()\n"
        "    return view['you']['legal'][0 if view['escrow'] > 45 else random.randrange(-1, 1)]"
    )
    words = (
        "videtwolle --bot mine:f --bot random --bot random --option build_cap=2 --games 150 --seed 1 --json"
    )
    alone = simulate(words)
    assert (json.loads(alone)["rollovers"] > 1, len(list(Path().glob("*.pid")))) == (True, 1)
    assert simulate(f"{words} --jobs 2") == simulate(f"{words} --jobs 3 --out log") == alone
    assert len(list(Path().glob("*.pid"))) > 2
    assert (verdict_on("log").ok, verdict_on("log").games) == (True, 150)


@pytest.mark.parametrize("game", SHORT)
def test_a_game_is_the_same_when_those_before_it_are_skipped(game):
    option, value = SHORT[game].split("=")
    settings = Settings(game, seats=2, turn_ms=None, pause_ms=0, options={option: int(value)})
    whole, skipping = (
        session.SimulatedTable(settings, [Contestant("random", "random")] * 2, seed=1) for _ in range(2)
    )
    for played in reversed([whole.play_game() for _ in range(4)]):
        skipping.skip_to(played.number, played.carried)
        again = skipping.play_game()
        assert (again.moves, again.result.players) == (played.moves, played.result.players)


@pytest.mark.slow
def test_a_failure_in_another_process_is_told_in_the_same_way(monkeypatch):
    monkeypatch.setattr(spreading, "ALONE_S", 0)
    Path("mine.py").write_text(
        "def f(view):\n    return {'type': 'ready'} if view['game_number'] < 5 else 1 / 0"
    )
    with pytest.raises(CommandError, match=r"In game 5, mine:f \(seat 0\) crashed: ZeroDivisionError"):
        simulate("videtwolle --bot mine:f --bot random --jobs 2 --out log")
    assert verdict_on("log").ok


def test_a_game_of_teams_is_summed_up_by_team_place_and_score():
    furthest = Contestant("furthest", lambda view: view["you"]["legal"][-1])
    idle = Contestant("idle", lambda view: view["you"]["legal"][0])
    with registered(RELAY):
        found = summary.simulate("relay", [furthest, idle, idle, idle], games=3, seed=1)
    rows = [(one.team, one.wins, one.net_isk, one.mean_place, one.mean_score) for one in found.scores]
    assert rows == [(0, 3, 30, 1, 3), (1, 0, -30, 2, 0)] * 2
