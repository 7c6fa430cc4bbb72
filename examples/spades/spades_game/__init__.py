"""Partnership Spades: a game with teams and scores, which the table plays on for someone who leaves."""

from engine.game import Game
from spades_game import bot, messages, rules, state, story

GAME: Game[state.Options, state.State] = Game(
    id="spades",
    name="Spades",
    seats=range(4, 5),
    teams=lambda options, seats: (seats[0::2], seats[1::2]),
    options=state.Options,
    moves=(messages.Bid, messages.PlayCard),
    events=messages.EVENTS,
    public_state=state.SpadesState,
    entry_fee=lambda options: options.stake,
    stake_option="stake",
    short_options={"rounds": 2},
    deck=lambda options: state.DECK,
    begin=state.begin,
    deal=rules.deal,
    decide=rules.decide,
    time_out=rules.time_out,
    leave=rules.leave,
    evolve=state.evolve,
    to_act=lambda game: () if game.public.turn is None else (game.public.turn,),
    legal=rules.legal,
    view=lambda game: game.public,
    hand=lambda game, seat: game.hands.get(seat, ()),
    cards=lambda game: sum(game.hands.values(), game.stock + game.played),
    tell=story.tell,
    reasons={
        "target": "the target has been reached",
        "rounds": "the last round has been played",
        "conceded": "a whole team has left",
    },
    strong_bot=bot.strong,
)

VERSIONS = (GAME,)
