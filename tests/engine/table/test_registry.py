"""Games from other packages: what is skipped, and what a small game may leave out."""

import dataclasses
import json
import sys

import pytest
from msgspec import Struct

from engine.game import Game, Move
from engine.messages import Event
from engine.story import say
from engine.table.hosting import game_checks, registry
from engine.testing import LAWS, check, registered, seated
from engine.testing.conformance import extras
from tests import tutorial
from tests.engine import high_card
from tests.processes import croupier

OURS = ["videtwolle", "vidrasso", "vswp"]
SOUND = tutorial.bare("odd")


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(source):
        tutorial.plug_in(tmp_path, "odd", source)
        monkeypatch.syspath_prepend(tmp_path)
        registry._installed.cache_clear()

    yield install
    sys.modules.pop("odd_game", None)
    registry._installed.cache_clear()


def test_a_package_adds_its_game_after_ours(install):
    install(SOUND)
    assert ([game.id for game in registry.games()], registry.skipped()) == ([*OURS, "odd"], [])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_thing", "No module named 'no_such_thing'"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("", "no attribute 'VERSIONS'"),
        (SOUND + "VERSIONS = GAME", "a tuple of `Game`s"),
        (SOUND + "VERSIONS = ()", "a tuple of `Game`s"),
        (SOUND + "VERSIONS = (GAME, GAME)", "the same id and version"),
        (tutorial.bare("vswp"), "engine.vswp has the id 'vswp' already"),
        (tutorial.bare("a:b"), "its id must match"),
        (tutorial.bare("any"), "not be 'any'"),
        (SOUND.replace("range(2, 7)", "range(1, 7)"), "its seats must be from 2 to 100"),
        (SOUND.replace("Keep", "Leave"), "its move 'leave'"),
        (SOUND.replace("PlayerStood", "PlayerLeft"), "its event 'player_left'"),
        (SOUND.replace("moves=(Keep, Swap)", "moves=(Keep(),)"), "subclasses of `Move`"),
        (
            SOUND.replace('to swap")] = 10', 'to swap")]'),
            "its options must all have defaults: Missing required argument 'ante'",
        ),
        (SOUND.replace("range(2, 7)", "(2, 3)"), "its seats must be a `range`"),
        (SOUND.replace("range(2, 7)", "range(3, 7, 2)"), "its seats must be a `range`"),
        (SOUND.replace("moves=(Keep, Swap)", "moves=(Keep)"), "its moves must be a tuple"),
        (SOUND.replace("    card: str\n", "    card: float\n"), "its events can't hold a float"),
        (SOUND.replace("    card: str\n", "    card: complex\n"), "complex"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_package_is_named_and_skipped(install, source, cause):
    install(source)
    [why] = registry.skipped()
    assert why.startswith("the game 'odd' of odd-game is skipped: ")
    assert cause in why
    assert [game.id for game in registry.games()] == OURS


@pytest.mark.parametrize("game", OURS)
def test_our_own_games_come_by_entry_point_and_pass_the_same_checks(game):
    game_checks.check(registry.offered(game))
    assert registry.module(game) == f"engine.{game}"


def test_a_table_keeps_its_games_version_when_a_later_one_comes():
    with registered(high_card.GAME):
        old = seated("high_card")
        with registered(dataclasses.replace(high_card.GAME, version=2)):
            assert seated("high_card").state.rules.version == 2
            assert registry.version("high_card", 1) is old.state.rules


def test_commands_name_a_skipped_game_and_carry_on(tmp_path):
    env = tutorial.plug_in(tmp_path, "odd", "import no_such_thing")
    done = croupier("simulate", "videtwolle", "--games", 1, "--json", env=env)
    assert json.loads(done.stdout)["games"] == 1
    assert "croupier: the game 'odd' of odd-game is skipped: ModuleNotFoundError" in done.stderr


def test_verify_and_replay_name_a_game_that_they_lack(tmp_path):
    env, log = tutorial.plug_in(tmp_path, "odd", SOUND), tmp_path / "odd.jsonl"
    assert croupier("simulate", "odd", "--games", 1, "--out", log, env=env).returncode == 0
    for command in ("verify", "replay"):
        done = croupier(command, log)
        assert done.returncode == 2
        assert "the game 'odd' isn't installed; install or upgrade the package" in done.stderr


def test_simulate_refuses_a_strong_bot_that_the_game_lacks(tmp_path):
    env = tutorial.plug_in(tmp_path, "odd", SOUND)
    done = croupier("simulate", "odd", "--bot", "strong", "--bot", "random", env=env)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Swap has no strategy for a strong bot" in done.stderr


class Claim(Move, frozen=True):
    pass


class Claimed(Event, frozen=True):
    seat: int


class Race(Struct, frozen=True):
    waiting: tuple[int, ...]


def claim(play, seat, _move=None):
    play.emit(Claimed(seat))
    play.end([seat], "first")


SMALLEST = Game(
    id="race",
    name="Race",
    seats=range(2, 4),
    moves=(Claim,),
    events=(Claimed,),
    public_state=Race,
    begin=lambda options, seats, lead: Race(seats),
    deal=lambda play: None,
    decide=claim,
    time_out=claim,
    leave=claim,
    evolve=lambda state, event: Race(()),
    to_act=lambda state: state.waiting,
    legal=lambda state, seat, stack: [Claim()],
    view=lambda state: state,
)


@pytest.mark.slow
@pytest.mark.parametrize("law", LAWS)
def test_a_game_needs_no_cards_options_fee_judge_or_bot(law):
    check(SMALLEST, law)


def test_a_game_that_shuffles_cannot_pass_by_declaring_no_cards():
    secretive = dataclasses.replace(high_card.GAME, deck=SMALLEST.deck, cards=SMALLEST.cards)
    [law] = (law for law in LAWS if law.__name__ == "cards_are_conserved")
    with pytest.raises(AssertionError, match="must declare `deck`"):
        check(secretive, law, shrink=False)


@pytest.mark.parametrize(
    ("fault", "law"),
    [
        ({"strong_bot": lambda seen, dice: Claim()}, extras.the_best_bots_moves_are_accepted),
        (
            {"tell": lambda state, *_: say("move", "{}", str(state))},
            extras.events_are_told_without_others_secrets,
        ),
    ],
    ids=["bot", "tell"],
)
def test_the_suite_catches_a_bad_bot_and_words_that_leak(fault, law):
    with pytest.raises(AssertionError):
        check(dataclasses.replace(registry.offered("videtwolle"), **fault), law, shrink=False)


def test_an_id_that_two_packages_claim_goes_to_the_entry_point_of_that_name(install, tmp_path):
    tutorial.plug_in(tmp_path, "aaa", SOUND)
    install(SOUND)
    assert registry.module("odd") == "odd_game"
    assert registry.skipped() == ["the game 'aaa' of aaa-game is skipped: odd_game has the id 'odd' already"]


def test_what_a_package_prints_as_it_loads_stays_out_of_standard_output(install, capsys):
    install("print('debug')\n" + SOUND)
    assert registry.module("odd")
    assert capsys.readouterr() == ("", "debug\n")
