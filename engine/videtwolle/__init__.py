"""Videtwolle: pay to improve five cards, then meet in white and fight green against red."""

from engine.game import Game, Judge
from engine.videtwolle import bot, encoding, judge, messages, rules, state, story, view
from engine.videtwolle.cards import DECK

GAME: Game[messages.Options, state.State] = Game(
    id="videtwolle",
    name="Videtwolle",
    version=1,
    seats=range(2, 9),
    default_seats=4,
    options=messages.Options,
    moves=messages.MOVES,
    events=messages.EVENTS,
    public_state=view.VidetwolleState,
    judge=Judge(question=judge.VidetwolleQuestion, answer=judge.VidetwolleAnswer, ask=judge.ask),
    entry_fee=lambda options: options.build_cost,
    stake_option="build_cost",
    max_cost=lambda options: options.build_cost * (1 + options.build_cap),
    deck=lambda options: DECK,
    begin=state.begin,
    deal=rules.deal,
    decide=rules.decide,
    time_out=rules.stand,
    leave=rules.stand,
    evolve=state.evolve,
    to_act=rules.to_act,
    legal=rules.legal,
    view=view.view,
    hand=lambda game, seat: game.hands[seat],
    cards=state.cards,
    tell=story.tell,
    reasons=story.REASONS,
    strong_bot=bot.strong,
    encoding=encoding.ENCODING,
)

VERSIONS = (GAME,)
