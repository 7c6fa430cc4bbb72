"""`croupier replay`, on logs played without a service."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from random import Random

import pytest
from msgspec.structs import replace

from engine.messages import Decision
from engine.table import events as e
from engine.testing import seated
from engine.videtwolle.messages import Build, Discard, Ready
from events.log import export_format
from events.log.record import GENESIS, canonical, record_hash
from services.cli import main
from services.platform.commit.tables import TABLES, opened_through
from tests.engine.vidrasso.deals import lopsided_round
from tests.engine.vswp.hands import check_to, dealt
from tests.processes import CROUPIER, PATIENCE_S, environment

DECK = "WP1 WP2 WP3 RP5 GP5  WP4 WF1 WF3 RP3 GP2  GR4"
HOSTILE = "[red]\x1b[2J\x9b\n\u202e{}"


def running():
    return seated("videtwolle", deck=DECK).play(0, Build(), Discard("GP5"))


def finished(games=1):
    table = running().play(1, Ready()).play(0, Ready())
    for _ in range(games - 1):
        table.deal().play(0, Ready()).play(1, Ready())
    table.settle()
    return table


def exported(table, viewer=None, game=None):
    """The header and records, as dictionaries. `game` must be the table's latest."""
    commits, head = [], GENESIS
    for commit in table.commits:
        commits.append(TABLES.seal(commit.before, head, Decision(commit.events, commit.after)))
        head = commits[-1][-1].public.head
    first = table.state.dealt.seed_seq if game else 1
    previous = [GENESIS, *(c[-1].public.head for c in commits if c[-1].public.seq < first)][-1]
    records = [one.shown_to(viewer, opened_through(table.state)) for c in commits for one in c]
    text = export_format.header_line("t1", head, previous if game else None, game)
    return list(map(json.loads, (text + export_format.record_lines(records[previous.seq :])).splitlines()))


def rechained(log):
    digest = GENESIS.hash
    for seq, record in enumerate(log[1:], start=1):
        digest = record_hash(
            digest, seq, record["at"], record["type"], canonical(record["data"]), record.get("seal", "")
        )
        record.update(seq=seq, hash=digest)
    log[0]["head"] = {"seq": len(log) - 1, "hash": digest}
    return log


def first(log, type):
    return next(record for record in log[1:] if record["type"] == type)


@pytest.fixture
def saved(tmp_path):
    def save(log):
        path = tmp_path / "log.jsonl"
        path.write_text("".join(json.dumps(line) + "\n" for line in log))
        return str(path)

    return save


@pytest.fixture
def replay(saved, monkeypatch, capsys):
    """Gives the output, and the complaint or exit status."""
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer replaces it

    def run(log, *options):
        monkeypatch.setattr(sys, "argv", ["croupier", "replay", saved(log), *map(str, options)])
        with pytest.raises(SystemExit) as ending:
            main()
        return capsys.readouterr().out, ending.value.code

    return run


def test_each_line_has_its_record_and_a_dated_time(replay):
    log = exported(finished())
    output, status = replay(log)
    seq = first(log, "card_drawn")["seq"]
    assert f"{seq:>6}  2027-01-15 08:00:00.000Z  Ann builds, and draws GR4." in output.splitlines()
    assert "Ann is paid 30 ISK from Escrow, for a stack of 1,010 ISK." in output
    assert status == 0


def test_a_seat_is_told_no_secret_but_its_own_even_once_all_are_open(replay):
    log = exported(finished())
    before_the_showdown = replay(log, "--seat", 1)[0].partition(" shows ")[0]
    assert [card for card in DECK.split() if card in before_the_showdown] == DECK.split()[5:10]
    seed = first(log, "game_started")["secret"]["data"]["seed"]
    assert (seed in replay(log)[0], seed in before_the_showdown) == (True, False)


def test_a_running_game_is_told_with_the_secrets_that_its_log_has(replay):
    log = exported(running(), viewer="bob")
    output, status = replay(log)
    assert ("Ann is dealt five cards." in output, "Bob is dealt WP4" in output, status) == (True, True, 0)
    assert json.loads(replay(log, "--json", "--seat", 1)[0])["you"]["hand"] == DECK.split()[5:10]
    output, complaint = replay(log, "--json", "--seat", 0)
    assert output == ""
    assert complaint.startswith("croupier: Seat 0's cards are sealed here.")


def test_one_games_log_tells_only_that_game_and_the_commitment_to_its_seed(replay):
    output, status = replay(exported(finished(games=3), game=3))
    commitment, start, *_ = lines = [line[34:] for line in output.splitlines()]
    assert commitment.startswith("The service commits to the seed of game 3: ")
    assert start.startswith("Game 3 of Videtwolle begins, with Ann (")
    assert (lines[-1], status) == ("Game 3 is settled.", 0)
    assert "game 2" not in output.lower()
    assert "game 4" not in output.lower()


def test_the_view_at_a_record_is_readable(replay):
    log = exported(finished())
    output, _ = replay(log, "--at", first(log, "card_drawn")["seq"], "--seat", 0)
    rows = [" ".join(line.split()) for line in output.splitlines()]
    assert {"Escrow 30 ISK", "builds seat 0: 1, seat 1: 0", "seat 0 holds WP1 WP2 WP3 RP5 GP5 GR4"} < set(
        rows
    )


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--seat", 2], "There is no seat 2: this table has seats 0 to 1."),
        (["--at", 9999], "There is no record 9999: this log has records 1 to "),
        (["--at", 2, "--seat", 0], "Nobody sits at seat 0 after record 2."),
    ],
)
def test_a_seat_or_record_that_is_not_there_is_named(replay, options, complaint):
    output, said = replay(exported(finished()), *options)
    assert output == ""
    assert said.startswith(f"croupier: {complaint}")


def test_one_games_log_has_no_view_before_it_restates_the_table(replay):
    log = exported(finished(games=2), game=2)
    seq = first(log, "game_started")["seq"]
    assert (
        replay(log, "--at", seq - 1)[1]
        == f"croupier: This log doesn't describe its table until record {seq}."
    )


def test_an_edited_log_is_told_only_up_to_the_edit(replay):
    log = exported(finished())
    whole, _ = replay(log)
    paid = first(log, "escrow_paid")
    paid["data"]["amount"] = 3000
    output, complaint = replay(log)
    assert output.splitlines() == [line for line in whole.splitlines() if int(line[:6]) < paid["seq"]]
    assert complaint.startswith(f"croupier: Record {paid['seq']} doesn't match its hash")
    assert replay(log, "--at", 5)[1] == complaint
    assert replay(log, "--json") == ("", complaint)


def test_nonsense_under_a_fresh_chain_is_one_line(replay):
    log = exported(finished())
    readied = first(log, "player_readied")
    readied["data"]["seat"] = 7
    output, complaint = replay(rechained(log))
    assert "Ann discards GP5." in output
    assert complaint.startswith(f"croupier: Record {readied['seq']}, player_readied, makes no sense")


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


@pytest.mark.slow
@pytest.mark.parametrize(
    "table", [finished, lopsided_round, lambda: check_to(dealt("9d Ks", "Tc 8h", ante=10), "pants")]
)
def test_no_forgery_gives_a_traceback_or_a_control_code(replay, table):
    honest, random = json.dumps(exported(table(), viewer="ann")), Random(0)
    for _ in range(60):
        log = json.loads(honest)
        holder, key = random.choice([place for record in log[1:] for place in places(record["data"])])
        holder[key] = HOSTILE if isinstance(holder[key], str) else random.choice([-1, 9, 2**53 - 1, None, []])
        options = random.choice([[], [], ["--at", len(log) - 1, "--seat", 0], ["--json"]])
        output, complaint = replay(rechained(log), *options)
        assert (output.replace("\n", "") + str(complaint)).isprintable()


def on_a_terminal(*arguments, **env):
    ours, theirs = pty.openpty()
    plain = {name: value for name, value in environment({}).items() if "COLOR" not in name}
    with subprocess.Popen([*CROUPIER, *arguments], stdout=theirs, env=plain | {"TERM": "xterm", **env}):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # Linux ends a terminal's output with an error
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_a_terminal_gets_colour_unless_it_declines_and_a_name_stays_text(saved):
    table = finished()
    for commit in table.commits:
        commit.events[:] = [
            replace(x, name=HOSTILE) if isinstance(x, e.PlayerSeated) else x for x in commit.events
        ]
    path, name = saved(exported(table)), r"[red]\x1b[2J\x9b\n\u202e{}"
    assert f"\x1b[1;36m{name}\x1b[0m takes a seat" in on_a_terminal("replay", path)
    declined = on_a_terminal("replay", path, NO_COLOR="1")
    assert (f"{name} takes a seat" in declined, "\x1b" in declined) == (True, False)


def test_a_closed_pipe_is_quiet(saved):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*CROUPIER, "replay", saved(exported(finished(games=5)))]
    run = subprocess.run(
        command, stdout=writer, stderr=subprocess.PIPE, env=environment({}), timeout=PATIENCE_S, check=False
    )
    os.close(writer)
    assert (run.returncode, run.stderr) == (0, b"")
