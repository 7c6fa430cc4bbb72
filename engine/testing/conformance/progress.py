"""Laws of progress: no player can stall a table, and age doesn't slow it."""

from collections.abc import Sequence

from engine import table as tables
from engine.messages import Lane
from engine.table import events as e
from engine.testing.conformance.contents import leaves
from engine.testing.conformance.sessions import Session, played
from engine.testing.driver import Commit

MAX_TIMEOUTS = 40  # enough to time out in every phase of a game before the player loses their seat
MOST_COMMITS = 5000  # after which a game is taken to be stuck


def time_outs_alone_end_a_game_at_no_cost(session: Session) -> None:
    game, plan = session.game, session.plan
    settings = {**plan.settings, "turn_ms": 1000, "max_timeouts": MAX_TIMEOUTS}
    table = played(game, plan._replace(steps=plan.steps // 3, settings=settings))
    for _ in range(MOST_COMMITS):
        before, stacks = table.state, table.stacks
        if before.status != "playing":
            return
        events = table.run(Lane.CLOCK if before.dealt.clocks else Lane.CHORE)
        if isinstance(events[0], e.TurnTimedOut):
            assert table.stacks == stacks, "a time-out cost ISK"
            assert table.state.dealt.state != before.dealt.state, "a time-out made no move"
    raise AssertionError(f"the game is still on after {MOST_COMMITS} time-outs and deals")


def a_leaver_is_never_to_act_again(session: Session) -> None:
    game, plan = session.game, session.plan
    # Disturbances tend to end a game early, so a second session has none but one player leaving a full table.
    calm = plan._replace(unrest=0, settings={**plan.settings, "seats": game.seats[-1]})
    restless = session if plan.unrest >= 0.2 else Session(game, plan._replace(unrest=0.2))
    _leavers_stay_out(restless.commits)
    _leavers_stay_out(played(game, calm, loses_a_player=True).commits)


def _leavers_stay_out(commits: Sequence[Commit]) -> None:
    leavers: set[int] = set()
    for *_, events, table in commits:
        leavers |= {event.seat for event in events if type(event) is e.SeatHeld and event.reason != "kicked"}
        if table.status != "playing":
            leavers.clear()
        for seat in leavers:
            assert seat not in table.dealt.clocks, f"seat {seat} has left, and is on the clock"
            assert not tables.legal(table, seat), f"seat {seat} has left, and is offered moves"


def state_does_not_grow_with_age(session: Session) -> None:
    game, plan = session.game, session.plan
    # Growth shows only in a long game, which is likeliest with the usual options and nobody leaving.
    calm = plan._replace(unrest=0, settings={**plan.settings, "options": {}})
    for one in plan, calm:
        _stays_small(played(game, one._replace(steps=1600), may_close=False).commits)


def _stays_small(commits: Sequence[Commit]) -> None:
    young = max(len(leaves(commit.after)) for commit in commits[:400])
    old = max(len(leaves(commit.after)) for commit in commits[::10])
    assert old <= 1.5 * young, f"the state grew from {young} values to {old}"
