"""A table that is left to time out, and would write records for a day."""

import pytest

from engine.game import Aside
from engine.table import events as e
from engine.table.hosting import registry
from engine.testing import seated
from tests.services.audit.exports import Stream


def left_alone(game):
    return seated(game, [10**6] * 2, lots=(), turn_ms=100, pause_ms=0, max_timeouts=10**6)


def timed_out(table, count):
    while count and table.state.status != "closed":
        seen = len(table.commits)
        table.time_out()
        count -= sum(type(event) is e.TurnTimedOut for c in table.commits[seen:] for event in c.events)
        while table.state.status != "closed" and not table.state.dealt.clocks:
            table.wait(1).run_due()
    return table


@pytest.mark.usefixtures("under_limits")
@pytest.mark.parametrize("game", [game.id for game in registry.games()])
def test_it_closes_at_the_500th_time_out_and_its_isk_goes_home(game):
    table = timed_out(left_alone(game), 499)
    assert not table.view().closing
    timed_out(table, 100).wait(1000).run_due()
    assert table.events(e.TableClosed) == [e.TableClosed("unattended")]
    assert len(table.events(e.TurnTimedOut)) == 500
    sent = [*table.events(e.PlayerLeft), *(r for r in table.events(e.EscrowRefunded) if r.transfer)]
    assert sum(event.amount for event in sent) == 2 * 10**6
    assert Stream(table).export().verdict().ok
    assert Stream(table).export(game=table.state.games_finished).verdict().ok


@pytest.mark.usefixtures("under_limits")
def test_a_move_by_a_person_begins_the_count_again():
    table = timed_out(left_alone("videtwolle"), 400)
    seat = min(table.state.dealt.clocks)
    table.play(seat, next(move for move in table.legal(seat) if not isinstance(move, Aside))).run_due()
    assert timed_out(table, 499).state.status == "playing"


def test_with_limits_off_it_plays_on():
    assert timed_out(left_alone("videtwolle"), 600).state.status == "playing"
