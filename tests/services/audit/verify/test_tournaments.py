"""Tournaments that a dishonest service ran, with every hash in order, and what `verify` says to them."""

from io import BytesIO
from unittest.mock import patch

import pytest
from msgspec.structs import replace

from engine.messages import SERVICE, Decision
from engine.table.commands import CallOff
from engine.tournament import commands as c
from engine.tournament import pairing, prizes, tables
from events.log import export_format
from events.log.export_reader import read_logs
from events.log.record import GENESIS
from services.audit.verify import tournaments
from services.audit.verify.claims import NO_CLAIMS
from services.cli import verdict_output
from services.platform.commit.tournaments import TOURNAMENTS, opened_through
from tests.engine.tournament.director import HOST, Director
from tests.services.audit.exports import Log, Stream


def held(tell=lambda scores: scores, rounds=9, **terms):
    """`tell` gives the scores that the tournament is told, from those that were played for."""
    cup = Director(5, entry_fee=100, **terms).start()
    while cup.state.status == "running" and len(cup.state.rounds) <= rounds:
        for table in cup.open_tables():
            cup.now = max(cup.now, table.play_out().now)
            table.stream = Stream(table)  # kept, since its salts are random
            end = table.stream.stored[-1].public
            cup.report(table.state.id, tell(table.scores), end.seq, end.hash)
    return cup


def logs_of(cup):
    stored, head = [], GENESIS
    for commit in cup.commits:
        stored += TOURNAMENTS.seal(commit.before, head, Decision(commit.events, commit.after))
        head = stored[-1].public.head
    own = export_format.tournament_header_line("tournament:cup", head, None) + export_format.record_lines(
        one.shown_to(None, opened_through(cup.state)) for one in stored
    )
    return [Log.parsed(own), *(table.stream.export() for table in cup.tables.values())]


def verdict_on(logs):
    found = read_logs(BytesIO(b"".join(log.saved() for log in logs)))
    return tournaments.verify(next(found), found, (), lambda header: NO_CLAIMS)


def fault(logs):
    """The type of the tournament's record that is at fault, and why."""
    verdict = verdict_on(logs)
    assert (verdict.ok, verdict.table) == (False, "tournament:cup")
    return logs[0].records[verdict.seq - 1]["type"], verdict.reason


@pytest.mark.parametrize(("format", "tables"), [("knockout", 4), ("swiss", 6)])
def test_an_honest_one_is_decided_afresh_to_its_prizes(format, tables):
    cup = held(format=format)
    verdict = verdict_on(logs_of(cup))
    assert (verdict.ok, verdict.status, verdict.tables, verdict.games) == (True, "finished", tables, tables)
    assert [(one.player, one.prize) for one in verdict.standings] == [(x.player, x.prize) for x in cup.order]


def test_it_verifies_at_every_stage_and_keeps_its_seed_until_the_start():
    entered, midway = Director(3), held(rounds=1)
    for table in midway.open_tables():
        table.stream = Stream(table.deal())
    assert "secret" not in logs_of(entered)[0].records[0]
    for cup, status in (
        (entered, "open"),
        (midway, "running"),
        (held(rounds=1).send(HOST, c.Cancel()), "cancelled"),
    ):
        verdict = verdict_on(logs_of(cup))
        assert (verdict.ok, verdict.status) == (True, status)


def test_a_swapped_pairing():
    def swapped(*arguments, fair=pairing.swiss):
        (first, _), (second, _) = fair(*arguments)
        return [pairing.Group([first[0], second[0]]), pairing.Group([first[1], second[1]])]

    with patch.object(pairing, "swiss", swapped):
        cup = held(format="swiss")
    kind, reason = fault(logs_of(cup))
    assert (kind, "pairings" in reason) == ("round_paired", True)


def test_a_table_that_was_made_for_other_players_than_its_pairing():
    def opening(state, round, paired, now, fair=tables.opening):
        return fair(state, round, replace(paired, players=paired.players[::-1]), now)

    with patch.object(tables, "opening", opening):
        cup = held(tell=lambda scores: scores[::-1])
    kind, reason = fault(logs_of(cup))
    assert (kind, "wasn't made with the players" in reason) == ("round_paired", True)


def test_a_false_result():
    kind, reason = fault(logs_of(held(tell=lambda scores: [replace(scores[0], net=999), scores[1]])))
    assert (kind, "isn't the one that was played" in reason) == ("commanded", True)


def test_a_false_result_with_a_table_forged_to_match():
    logs = logs_of(held())
    forged = next(log for log in logs[1:] if len(log.first("game_ended")["data"]["result"]["winners"]) == 1)
    result = forged.first("game_ended")["data"]["result"]
    result["winners"] = [1 - result["winners"][0]]
    verdict = verdict_on([log.rechained() for log in logs])
    assert (verdict.ok, verdict.table) == (False, forged.header["table"])


def test_a_result_from_a_table_that_was_called_off():
    cup = Director(2).start()
    [table] = cup.open_tables()
    table.stream = Stream(table.deal().play(SERVICE, CallOff()).run_due())
    end = table.stream.stored[-1].public
    assert (
        "doesn't hold the end"
        in fault(logs_of(cup.report(table.state.id, table.scores, end.seq, end.hash)))[1]
    )


def test_it_says_how_many_deals_the_service_could_have_chosen():
    said = list(verdict_output.lines(verdict_on(logs_of(held())), kept=0, has_keys=False))
    assert "Games with nobody's fresh entropy, whose deal the service could have chosen: 4." in said


def test_a_wrong_prize():
    with patch.object(prizes, "by_place", lambda state: [300, 200]):
        cup = held()
    kind, reason = fault(logs_of(cup))
    assert (kind, "has 300 for amount, where the rules give 350" in reason) == ("prize_paid", True)


def test_a_seeding_that_the_seed_does_not_give():
    own, *rest = logs_of(held())
    own.first("tournament_started")["data"]["seeding"].reverse()
    assert fault([own.rechained(), *rest])[0] == "tournament_started"


def test_a_seed_that_was_not_promised():
    own, *rest = logs_of(held())
    own.records[0]["secret"]["data"]["seed"] = "6" * 64
    assert "doesn't match its commitment" in fault([own.rechained(), *rest])[1]


def test_a_table_that_is_left_out_comes_twice_or_is_cut_short():
    own, first, *rest = logs_of(held())
    assert "is missing" in fault([own, *rest])[1]
    assert "comes twice" in verdict_on([own, first, first, *rest]).reason
    del first.records[first.all("commanded")[-1]["seq"] - 1 :]
    assert "doesn't hold the end" in fault([own, first.rechained(), *rest])[1]
