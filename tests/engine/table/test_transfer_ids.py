"""A transfer's id doesn't recur when a table loses its last records."""

import pytest

from engine.messages import OPERATOR, SERVICE
from engine.table import commands as c
from engine.table import events as e
from engine.testing import START, seated
from tests.docs import verifier
from tests.engine.rules import under_rules
from tests.services.audit.exports import Stream


def waiting(version):
    with under_rules(version):
        return seated("videtwolle", seats=3, lots=())


def id_of_leaving(table):
    table.play("bob", c.Leave())
    return table.events(e.PlayerLeft)[-1].transfer


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_table_keeps_its_ids(version):
    table = waiting(version)
    assert id_of_leaving(table) == f"t1.{table.state.seq}"


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_dated_id_is_new_after_a_rollback(version):
    table = waiting(version)
    assert table.refusal(SERVICE, c.DateTransfers()) == ("nothing_due" if version == 3 else None)
    lost = id_of_leaving(table)
    table.commits.pop()
    again, seq = id_of_leaving(table.wait(7)), table.state.seq
    assert (lost, again) == (f"t1.{START}.{seq}", f"t1.{START + 7}.{seq}")


def test_dating_works_under_a_pause_and_lasts_into_later_games():
    table = waiting(2).sit("cat").play(OPERATOR, c.Pause()).play(SERVICE, c.DateTransfers())
    table.play(OPERATOR, c.Void()).deal().play(OPERATOR, c.Void()).deal().play(OPERATOR, c.Void()).settle()
    assert table.refusal(SERVICE, c.DateTransfers()) == "nothing_due"
    assert id_of_leaving(table) == f"t1.{table.now}.{table.state.seq}"
    for game in None, 1, 3:
        log = Stream(table).export(game=game)
        assert log.verdict().ok
        assert verifier.verify(*log)["game_ended"]


def test_a_transfer_that_has_started_keeps_its_id():
    table = waiting(2)
    undated = id_of_leaving(table)
    table.play(SERVICE, c.DateTransfers(), c.ConfirmTransfer(undated))
    assert not table.state.outbox


def test_only_the_service_dates_transfers_and_not_at_a_closed_table():
    table = waiting(2)
    assert {table.refusal(by, c.DateTransfers()) for by in ("ann", OPERATOR)} == {"unknown_command"}
    assert table.play("ann", c.Close()).refusal(SERVICE, c.DateTransfers()) == "nothing_due"
