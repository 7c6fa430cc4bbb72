"""Laws for the parts of a game that its rules never call: its `tell` function and its bot."""

from random import Random

import msgspec

from engine import table as tables
from engine.messages import Order, Refusal
from engine.table import Inputs
from engine.table.hosting import bots
from engine.table.words import story
from engine.testing.conformance.sessions import Session

_BOT_MOVES_TRIED = 4  # in a session; a strong bot may think for a while


def events_are_told_without_others_secrets(session: Session) -> None:
    full = public = None
    for event in session.log:
        hidden = story.known_at(None, event)
        msgspec.json.encode(story.tell(full, event))
        assert story.tell(full, hidden) == story.tell(public, hidden), (
            f"the words for {event.TYPE} rest on a secret in the state"
        )
        full, public = tables.evolve(full, event), tables.evolve(public, hidden)


def the_best_bots_moves_are_accepted(session: Session) -> None:
    dice, bot = Random(session.plan.seed), bots.bot_for(session.game, "strong")
    states = [commit.after for commit in session.commits if commit.after.status == "playing"]
    turns = [(table, seat) for table in states for seat in table.dealt.clocks]
    for table, seat in dice.sample(turns, min(len(turns), _BOT_MOVES_TRIED)):
        move = bot(bots.sight(table, seat), dice)
        outcome = tables.decide(table, Order(table.seats[seat].player, move), Inputs(table.at, "0" * 64))
        is_late = isinstance(outcome, Refusal) and outcome.code == "stale_turn"
        assert is_late or not isinstance(outcome, Refusal), f"the bot's {move} is refused: {outcome}"
