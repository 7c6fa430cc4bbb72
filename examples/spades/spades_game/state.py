"""A game of Spades at one moment, and how each event changes it."""

from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from engine.game import DeckShuffled, GameOptions
from engine.messages import Event
from spades_game import messages as m

RANKS, SPADES, SEATS = "23456789TJQKA", "s", range(4)
DECK = tuple(rank + suit for suit in "cdhs" for rank in RANKS)


class Options(GameOptions, frozen=True):
    stake: Annotated[int, Meta(ge=0, le=10_000, title="Stake", description="ISK from each player")] = 10
    target: Annotated[int, Meta(ge=50, le=1000, title="Target", description="The score that wins")] = 500
    rounds: Annotated[int, Meta(ge=1, le=30, title="Rounds", description="The most that are played")] = 20
    cards: Annotated[int, Meta(ge=1, le=13, title="Cards", description="Dealt to each player")] = 13


class SpadesState(Struct, frozen=True):
    """What everyone knows. `scores`, `bags` and `tallies` are by team."""

    round: int = 0
    turn: int | None = None
    bids: dict[int, int] = {}
    taken: dict[int, int] = {}
    hand_sizes: dict[int, int] = {}
    trick: tuple[m.CardPlayed, ...] = ()
    last_trick: tuple[m.CardPlayed, ...] = ()
    spades_broken: bool = False
    scores: tuple[int, ...] = (0, 0)
    bags: tuple[int, ...] = (0, 0)
    tallies: tuple[m.Tally, ...] = ()
    abandoned: tuple[int, ...] = ()


class State(Struct, frozen=True):
    options: Options
    lead: int
    public: SpadesState = SpadesState()
    hands: dict[int, tuple[str, ...]] = {}
    stock: tuple[str, ...] = ()
    played: tuple[str, ...] = ()


def begin(options: Options, _seats: tuple[int, ...], lead: int) -> State:
    return State(options, lead)


def evolve(state: State, event: Event) -> State:
    public, size = state.public, state.options.cards
    match event:
        case DeckShuffled(secret=deck):
            fresh = SpadesState(
                public.round, scores=public.scores, bags=public.bags, abandoned=public.abandoned
            )
            return State(state.options, state.lead, fresh, stock=deck.cards if deck else ())
        case m.HandDealt(seat, hand):
            hands = state.hands | {seat: hand.cards if hand else ()}
            state = replace(state, hands=hands, stock=state.stock[size:])
            return _shown(state, hand_sizes=public.hand_sizes | {seat: size})
        case m.BiddingOpened(number, seat):
            return _shown(state, round=number, turn=seat, taken=dict.fromkeys(SEATS, 0))
        case m.BidMade(seat, tricks):
            return _shown(state, bids=public.bids | {seat: tricks}, turn=(seat + 1) % 4)
        case m.CardPlayed(seat, card):
            hands = state.hands | {seat: tuple(held for held in state.hands[seat] if held != card)}
            return _shown(
                replace(state, hands=hands, played=(*state.played, card)),
                hand_sizes=public.hand_sizes | {seat: public.hand_sizes[seat] - 1},
                trick=(*public.trick, event),
                spades_broken=public.spades_broken or card[1] == SPADES,
                turn=(seat + 1) % 4,
            )
        case m.TrickTaken(seat):
            taken = public.taken | {seat: public.taken[seat] + 1}
            return _shown(state, taken=taken, trick=(), last_trick=public.trick, turn=seat)
        case m.RoundScored(tallies):
            scores, bags = zip(*((one.score, one.bags) for one in tallies), strict=True)
            return _shown(state, scores=scores, bags=bags, tallies=tallies, turn=None)
        case m.SeatAbandoned(seat):
            return _shown(state, abandoned=(*public.abandoned, seat))
    raise ValueError(f"{event.TYPE} is no event of Spades")


def _shown(state: State, **changes: Any) -> State:
    return replace(state, public=replace(state.public, **changes))
