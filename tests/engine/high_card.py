"""A toy game that uses the whole contract: several hands, moves made at once, a free amount, an aside,
an unlisted move, a lot and shared wins.

Each hand, everyone gets two cards and bids for show, all at once. Then each shows a card in turn, and the
highest scores a point. The most points take the Escrow.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from engine.game import Aside, Cards, DeckShuffled, Game, GameOptions, Judge, Move, TypedCard
from engine.messages import Event, Private, Refusal

DECK = tuple(f"c{number:02}" for number in range(1, 21))
BIDS = range(2, 10)


class Options(GameOptions, frozen=True):
    stake: Annotated[int, Meta(ge=0, le=1000)] = 10
    hands: Annotated[int, Meta(ge=1, le=1000)] = 100
    best: Literal["high", "low"] = "high"
    random_opener: bool = False


class Bid(Move, frozen=True):
    amount: Annotated[int, Meta(ge=0, le=1000)]


class Show(Move, frozen=True):
    card: TypedCard


class Mumble(Move, frozen=True):
    """Bids the least, whatever is said."""

    LISTED = False
    word: str | None = None


class Wave(Aside, frozen=True):
    pass


class PairDealt(Private, frozen=True):
    secret: Cards | None = None


class HandOpened(Event, frozen=True):
    seat: int


class BidMade(Event, frozen=True):
    seat: int
    amount: int


class CardShown(Event, frozen=True):
    seat: int
    card: str


class HandScored(Event, frozen=True):
    seat: int


class Resigned(Event, frozen=True):
    seat: int


class State(Struct, frozen=True):
    options: Options
    points: dict[int, int]
    """Of those still in the game."""
    number: int = 0
    opener: int | None = None
    stock: tuple[str, ...] = ()
    hands: dict[int, tuple[str, ...]] = {}
    bids: dict[int, int] = {}
    shown: dict[int, str] = {}


class Public(Struct, frozen=True):
    number: int
    points: dict[int, int]
    bids: dict[int, int]
    shown: dict[int, str]


def evolve(state, event):
    match event:
        case DeckShuffled(secret=deck):
            return State(state.options, state.points, state.number + 1, stock=deck.cards if deck else ())
        case PairDealt(seat, pair):
            hands = {**state.hands, seat: pair.cards if pair else ()}
            return replace(state, hands=hands, stock=state.stock[2:])
        case HandOpened(seat):
            return replace(state, opener=seat)
        case BidMade(seat, amount):
            return replace(state, bids={**state.bids, seat: amount})
        case CardShown(seat, card):
            hands = {**state.hands, seat: tuple(held for held in state.hands[seat] if held != card)}
            return replace(state, hands=hands, shown={**state.shown, seat: card})
        case HandScored(seat):
            return replace(state, opener=None, points={**state.points, seat: state.points[seat] + 1})
        case Resigned(seat):
            return replace(state, points={other: n for other, n in state.points.items() if other != seat})


def to_act(state):
    if state.opener is None:
        return []
    bidding = [seat for seat in state.points if seat not in state.bids]
    showing = [seat for seat in state.points if seat not in state.shown]
    return bidding or sorted(showing, key=lambda seat: seat < state.opener)[:1]


def legal(state, seat, stack):
    if seat not in to_act(state):
        return []
    return [Show(card) for card in sorted(state.hands[seat])] if seat in state.bids else [Bid(2), Bid(9)]


def deal(play):
    seats = list(play.state.points)
    play.shuffle(DECK)
    for seat in seats:
        play.emit(PairDealt(seat, Cards(play.state.stock[:2])))
    play.emit(HandOpened(seats[play.draw_lot(len(seats)) if play.state.options.random_opener else 0]))


def decide(play, seat, move):
    state = play.state
    match move:
        case Wave():
            return
        case _ if seat not in to_act(state):
            raise Refusal("not_your_turn", "It isn't your turn.")
        case Bid(amount) if seat not in state.bids and amount in BIDS:
            play.emit(BidMade(seat, amount))
        case Mumble() if seat not in state.bids:
            play.emit(BidMade(seat, BIDS[0]))
        case Show(card) if seat in state.bids and card in state.hands[seat]:
            play.emit(CardShown(seat, card))
        case _:
            raise Refusal("illegal_move", "You can't do that now.")
    _carry_on(play)


def leave(play, seat):
    play.emit(Resigned(seat))
    _carry_on(play)


def _carry_on(play):
    state = play.state
    if len(state.points) == 1:
        play.end(list(state.points), "resigned")
    elif state.opener is not None and not to_act(state):
        best = max if state.options.best == "high" else min
        play.emit(HandScored(best(state.points, key=state.shown.get)))
        if state.number == state.options.hands:
            points = play.state.points
            play.end([seat for seat in points if points[seat] == max(points.values())], "points")


GAME = Game(
    id="high_card",
    name="High Card",
    version=1,
    seats=range(2, 6),
    default_seats=2,
    options=Options,
    moves=(Bid, Show, Mumble, Wave),
    events=(PairDealt, HandOpened, BidMade, CardShown, HandScored, Resigned),
    public_state=Public,
    judge=Judge(question=Public, answer=Public, ask=lambda question: question),
    entry_fee=lambda options: options.stake,
    deck=lambda options: DECK,
    begin=lambda options, seats, lead: State(options, dict.fromkeys(seats, 0)),
    deal=deal,
    decide=decide,
    time_out=lambda play, seat: decide(play, seat, legal(play.state, seat, 0)[0]),
    leave=leave,
    evolve=evolve,
    to_act=to_act,
    legal=legal,
    view=lambda state: Public(state.number, state.points, state.bids, state.shown),
    hand=lambda state, seat: state.hands.get(seat, ()),
    cards=lambda state: [*state.stock, *state.shown.values(), *sum(state.hands.values(), ())],
)
