"""The ids of a tournament's refunds and prizes."""

from engine.messages import SERVICE
from engine.table.commands import DateTransfers
from engine.tournament import commands as c
from engine.tournament import events as e
from tests.engine.rules import under_rules
from tests.engine.tournament.director import HOST, Director
from tests.services.audit.verify.test_tournaments import logs_of, verdict_on


def older():
    with under_rules(2, tournament=1):
        return Director(4, entry_fee=10)


def id_of_withdrawing(cup, player):
    return cup.send(player, c.Withdraw()).events(e.EntryRefunded)[-1].transfer


def test_a_new_tournament_dates_its_transfers():
    cup = Director(4, entry_fee=10)
    assert id_of_withdrawing(cup, "p1") == f"cup.{cup.now}.{cup.state.seq}"
    assert cup.refusal(SERVICE, DateTransfers()) == "nothing_due"


def test_an_older_one_keeps_its_ids_until_it_is_told_to_date_them():
    cup = older()
    assert id_of_withdrawing(cup, "p1") == f"cup.{cup.state.seq}"
    cup.send(SERVICE, DateTransfers())
    assert id_of_withdrawing(cup, "p2") == f"cup.{cup.now}.{cup.state.seq}"
    assert cup.refusal(SERVICE, DateTransfers()) == "nothing_due"
    assert verdict_on(logs_of(cup)).ok


def test_a_running_one_dates_its_prizes():
    cup = older().start().send(SERVICE, DateTransfers()).decide_all()
    assert cup.events(e.PrizePaid)[-1].transfer == f"cup.{cup.now}.{cup.state.seq}"


def test_nothing_is_dated_where_no_transfer_can_start():
    [table, _] = older().start().open_tables()
    for stream in table, older().start().decide_all(), older().send(HOST, c.Cancel()):
        assert stream.refusal(SERVICE, DateTransfers()) == "nothing_due"
