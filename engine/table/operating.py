"""What an operator can do to any table: stop time, start it again, and call a game off."""

from engine.messages import Refusal
from engine.table import clocks, hooks, playing
from engine.table import events as e
from engine.table.draft import Draft
from engine.table.values import VOIDED


def pause(draft: Draft) -> None:
    if draft.table.pause:
        raise Refusal("no_change", "This table is paused already.")
    # Resuming restarts every clock, so what they are owed for outages is given now.
    clocks.extend_turns(draft)
    clocks.extend_reveal(draft)
    clocks.extend_idle(draft)
    hooks.extend_clocks(draft)
    draft.emit(e.TablePaused())


def resume(draft: Draft) -> None:
    if draft.table.pause is None:
        raise Refusal("no_change", "This table isn't paused.")
    draft.emit(e.TableResumed(paused_ms=draft.now - draft.table.pause.since))


def void(draft: Draft) -> None:
    """Calls the game off. It also ends a pause, or the refunds would wait."""
    if draft.table.pause:
        resume(draft)
    if draft.table.status != "playing":
        raise Refusal("no_game", "No game is being played just now.")
    playing.TablePlay(draft).end((), VOIDED)
