"""Viking Secret Wildcard Poker: community cards, hands scored in points, and raises that have names."""

from engine.game import Game, Judge, RuleBook
from engine.vswp import bot, drinks, evolving, judge, messages, objects, rules, state, story, view
from engine.vswp.add_ons import AddOnCard
from engine.vswp.deck_file import read_deck
from engine.vswp.options import Options, general_deck

GAME: Game[Options, state.State] = Game(
    id="vswp",
    name="Viking Secret Wildcard Poker",
    version=1,
    seats=range(2, 11),
    default_seats=4,
    options=Options,
    moves=messages.MOVES,
    events=messages.EVENTS,
    public_state=view.VswpState,
    judge=Judge(question=judge.VswpQuestion, answer=judge.VswpAnswer, ask=judge.ask),
    entry_fee=lambda options: options.stake,
    deck=lambda options: tuple(general_deck(options)),
    begin=state.begin,
    deal=rules.deal,
    decide=rules.decide,
    time_out=rules.time_out,
    leave=rules.leave,
    evolve=evolving.evolve,
    to_act=rules.to_act,
    legal=rules.legal,
    view=view.view,
    hand=lambda game, seat: game.hand.pits.get(seat, ()),
    insight=view.insight,
    cards=state.cards,
    rule_book=RuleBook(
        ruled=objects.valued, review=drinks.review, amend=drinks.amend, card=AddOnCard, read_deck=read_deck
    ),
    tell=story.tell,
    strong_bot=bot.strong,
    courtesy=bot.courtesy,
)

VERSIONS = (GAME,)
