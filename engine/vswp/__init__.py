"""Viking Secret Wildcard Poker: community cards, hands scored in points, and raises that have names."""

from dataclasses import replace
from functools import partial

from engine.game import Game, Judge, RuleBook
from engine.vswp import bot, drinks, encoding, evolving, judge, messages, objects, rules, state, story, view
from engine.vswp.add_ons import AddOnCard
from engine.vswp.deck_file import read_deck
from engine.vswp.options import Options, general_deck

_RULE_BOOK = RuleBook(
    ruled=objects.valued,
    review=drinks.review,
    amend=drinks.amend,
    card=AddOnCard,
    read_deck=read_deck,
    additive=frozenset({"add_ons"}),
)

GAME: Game[Options, state.State] = Game(
    id="vswp",
    name="Viking Secret Wildcard Poker",
    version=2,
    seats=range(2, 11),
    default_seats=4,
    options=Options,
    moves=messages.MOVES,
    events=messages.EVENTS,
    public_state=view.VswpState,
    judge=Judge(question=judge.VswpQuestion, answer=judge.VswpAnswer, ask=judge.ask),
    entry_fee=lambda options: options.stake,
    stake_option="stake",
    short_options={"max_hands": 10, "ante": 100},
    deck=lambda options: tuple(general_deck(options)),
    begin=state.begin,
    deal=rules.deal,
    decide=rules.decide_ignoring_punctuation,
    time_out=rules.time_out,
    leave=rules.leave,
    evolve=evolving.evolve,
    to_act=rules.to_act,
    legal=rules.legal,
    view=view.view,
    hand=lambda game, seat: game.hand.pits.get(seat, ()),
    insight=view.insight,
    cards=state.cards,
    rule_book=_RULE_BOOK,
    tell=story.tell,
    reasons={
        "last_standing": "one player is left",
        "max_hands": "the last hand has been played",
        "agreed": "the players agreed to stop",
    },
    strong_bot=bot.strong,
    encoding=encoding.ENCODING,
    courtesy=bot.courtesy,
)

_FIRST = replace(
    GAME,
    version=1,
    decide=rules.decide,
    rule_book=replace(_RULE_BOOK, review=partial(drinks.review, naming_the_seat=True)),
)

VERSIONS = (_FIRST, GAME)
