"""Vidrasso: two players take tricks for points, under a trump suit and a trump rank."""

from engine.game import Game, Judge
from engine.vidrasso import bot, encoding, judge, messages, rules, state, story, view
from engine.vidrasso.cards import DECK

GAME: Game[messages.Options, state.State] = Game(
    id="vidrasso",
    name="Vidrasso",
    version=1,
    seats=range(2, 3),
    default_seats=2,
    options=messages.Options,
    moves=messages.MOVES,
    events=messages.EVENTS,
    public_state=view.VidrassoState,
    judge=Judge(question=judge.VidrassoQuestion, answer=judge.VidrassoAnswer, ask=judge.ask),
    entry_fee=lambda options: options.stake,
    stake_option="stake",
    short_options={"target": 90},
    deck=lambda options: DECK,
    begin=state.begin,
    deal=rules.deal,
    decide=rules.decide,
    time_out=rules.time_out,
    leave=rules.resign,
    evolve=state.evolve,
    to_act=rules.to_act,
    legal=lambda game, seat, stack: rules.legal(game, seat),
    view=view.view,
    hand=lambda game, seat: game.sides[seat].hand,
    cards=state.cards,
    tell=story.tell,
    reasons={"resigned": "by forfeit", "target_reached": "the target is reached"},
    strong_bot=bot.strong,
    encoding=encoding.ENCODING,
)

VERSIONS = (GAME,)
