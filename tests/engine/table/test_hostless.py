"""Tables at which no player is the host, and what a player who was removed is told."""

import pytest
from msgspec import to_builtins

from engine.messages import OPERATOR, SERVICE
from engine.table import commands as c
from engine.table import events as e
from engine.table.house_rules.commands import NameDealer
from engine.table.settings import DAY_MS
from engine.testing import Driver, seated

MINUTE_MS = 60_000


@pytest.mark.parametrize(
    "command", [c.Kick(1), c.Bar("bob"), c.Invite("cat"), c.Close(), c.AddBot(), NameDealer("Cat")], ids=repr
)
def test_nobody_can_send_a_hosts_command(command):
    table = seated("vswp", seats=3, hosted=False)
    assert (table.view().host, table.view().hosted) == (None, False)
    assert [table.refusal(player, command) for player in ("ann", "bob")] == ["not_host", "not_host"]
    table.play("ann", c.Leave())
    assert table.refusal("bob", command) == "not_host"


def test_a_table_with_a_host_stores_nothing_about_it():
    for table in Driver("videtwolle"), Driver("videtwolle", hosted=True):
        assert "hosted" not in to_builtins(table.state.settings)
        assert (table.view().host, table.view().hosted) == ("ann", True)


def test_it_starts_when_it_is_full_and_still_has_no_host():
    view = seated("videtwolle", hosted=False).view()
    assert (view.status, view.host) == ("playing", None)


def test_anyone_who_has_sat_for_a_minute_can_start_it():
    table = seated("videtwolle", seats=3, hosted=False)
    assert table.refusal("ann", c.Start()) == "not_host"
    assert table.wait(MINUTE_MS).play("bob", c.Start()).view().status == "playing"


def test_it_closes_when_everyone_has_left_or_nobody_moves():
    table = seated("videtwolle", [100], seats=2, hosted=False).play("ann", c.Leave())
    assert table.wait(15 * MINUTE_MS).run_due().events(e.TableClosed) == [e.TableClosed("empty")]
    table = seated("videtwolle", [100], seats=2, hosted=False)
    assert table.wait(DAY_MS).run_due().events(e.TableClosed) == [e.TableClosed("idle")]


def test_the_operator_can_still_kick_and_close():
    table = seated("videtwolle", seats=3, hosted=False).play(OPERATOR, c.Kick(1), c.Close())
    assert table.events(e.TableClosed) == [e.TableClosed("operator")]


def test_the_service_closes_a_table_that_could_not_be_filled_but_none_that_has_started():
    table = seated("videtwolle", [100], seats=2, hosted=False)
    assert table.refusal("ann", c.CloseUnfilled()) == "unknown_command"
    table.play(SERVICE, c.CloseUnfilled())
    assert [one.amount for one in table.events(e.PlayerLeft)] == [100]
    assert table.events(e.TableClosed) == [e.TableClosed("unfilled")]
    for other in table, seated("videtwolle", hosted=False):
        assert other.refusal(SERVICE, c.CloseUnfilled()) == "nothing_due"


def test_only_a_removed_players_own_view_says_that_they_are_barred():
    table = seated("videtwolle", seats=3).play("ann", c.Kick(1))
    assert [table.view(viewer).barred for viewer in ("ann", "bob", "cat", None)] == [
        False,
        True,
        False,
        False,
    ]
    assert not table.play("ann", c.Invite("bob")).view("bob").barred
