"""Turns, time-outs and outages, in words."""

from engine.story import Line, Who, duration, moment, phrase, say
from engine.table import events as e
from engine.table.state import Table

ClockEvent = e.TurnTimedOut | e.ClockExtended | e.IntervalBegan


def tell(table: Table, event: ClockEvent, who: Who) -> Line:
    match event:
        case e.TurnTimedOut(seat, deadline):
            late = moment(deadline), moment(table.at), duration(abs(table.at - deadline))
            side = "later" if table.at >= deadline else "EARLY"
            template = "{} runs out of time: the deadline was {}, and the time-out came at {}, {} {}."
            return say("clock", template, who(seat), *late, side)
        case e.ClockExtended(seat, gap_from, gap_to, deadline):
            whose = "the table's idle" if seat is None else phrase("{}'s", who(seat))
            gap = duration(gap_to - gap_from), moment(gap_from), moment(gap_to)
            template = "The service was out of reach for {}, from {} to {}, so {} deadline moves to {}."
            return say("clock", template, *gap, whose, moment(deadline))
        case e.IntervalBegan(until):
            return say("detail", "The next deal is due at {}.", moment(until))


def turn_started(_table: Table, event: e.TurnStarted, who: Who) -> Line:
    if event.deadline is None:
        return say("detail", "{} is to move.", who(event.seat))
    return say("detail", "{} is to move, before {}.", who(event.seat), moment(event.deadline))


def turn_taken(table: Table, event: e.TurnTaken, who: Who) -> Line | None:
    """How long the move took, and how much of that came from the time bank."""
    seat, bank_left_ms = event.seat, event.bank_ms
    clock, bank_ms = table.dealt.clocks.get(seat), table.dealt.banks_ms[seat]
    if clock is None:
        return None  # a move out of turn
    taken_ms = table.at - clock.since
    if clock.deadline is not None and table.settings.turn_ms is not None:
        # Counted back from the deadline, so that the time of an outage is left out.
        taken_ms = max(0, table.settings.turn_ms + bank_ms - (clock.deadline - table.at))
    if bank_left_ms == bank_ms:
        return say("detail", "{} takes {}.", who(seat), duration(taken_ms))
    times = map(duration, (taken_ms, bank_ms - bank_left_ms, bank_left_ms))
    return say("clock", "{} takes {}, drawing {} from the bank, which has {} left.", who(seat), *times)
