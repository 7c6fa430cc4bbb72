"""Asking for a pause, pausing and resuming, in words."""

from engine.story import Line, Who, counted, duration, moment, say
from engine.table import events as e
from engine.table.settings import DAY_MS
from engine.table.state import Table

PauseEvent = e.PauseRequested | e.PauseAccepted | e.PauseDeclined | e.TablePaused | e.TableResumed

_UNITS_MS = {"day": DAY_MS, "hour": 60 * 60_000, "minute": 60_000}


def tell(table: Table, event: PauseEvent, who: Who) -> Line:
    match event:
        case e.PauseRequested(seat, length_ms):
            return say("table", "{} asks to pause the game for {}.", who(seat), _length(length_ms))
        case e.PauseAccepted(seat):
            return say("table", "{} agrees to the pause.", who(seat))
        case e.PauseDeclined(seat) if (asked := table.dealt.pause_request) and asked.seat == seat:
            return say("table", "{} no longer asks for a pause.", who(seat))
        case e.PauseDeclined(seat):
            return say("table", "{} declines the pause, so the game goes on.", who(seat))
        case e.TablePaused(until):
            if until is None:
                return say("clock", "An operator pauses the table, and its clocks stop.")
            return say(
                "clock", "The game is paused by agreement until {}, and its clocks stop.", moment(until)
            )
        case e.TableResumed():
            return _resumption(table, event, who)


def _resumption(table: Table, event: e.TableResumed, who: Who) -> Line:
    until = table.pause.until if table.pause else None
    if until is None:
        return say("clock", "An operator resumes the table after {}.", duration(event.paused_ms))
    if table.at >= until:
        return say("clock", "The pause is over, and the clocks run again.")
    if event.seat is None:
        template = "The pause ends early. Each player's clock runs from {}, unless they move sooner."
        return say("clock", template, moment(until))
    if table.people_in_game == [event.seat]:
        return say("clock", "{} resumes the game.", who(event.seat))
    template = "{} resumes the game. Each other player's clock runs from {}, unless they move sooner."
    return say("clock", template, who(event.seat), moment(until))


def _length(ms: int) -> str:
    whole = (counted(ms // unit_ms, unit) for unit, unit_ms in _UNITS_MS.items() if ms % unit_ms == 0)
    return next(whole, duration(ms))
