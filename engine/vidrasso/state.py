"""A match of Vidrasso at one moment. Cards that the reader may not know are absent, but still counted."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from engine.game import DeckShuffled
from engine.messages import Event
from engine.vidrasso import messages as m
from engine.vidrasso.tricks import Trumps

PILES = 5
HAND_SIZE = 8


class Phase(StrEnum):
    DEALING = "dealing"
    TRUMPS = "trumps"
    SET_ASIDE = "set_aside"
    TRICKS = "tricks"
    SCORED = "scored"
    RESIGNED = "resigned"


class Pile(Struct, frozen=True):
    """One pile of strawmen.

    `face_down` says whether a card lies face down here, and `hidden` which, for a reader who knows.
    """

    face_up: str | None
    face_down: bool = False
    hidden: str | None = None


class Side(Struct, frozen=True):
    """One player's part of a round."""

    hand: tuple[str, ...] = ()
    hand_size: int = 0
    piles: tuple[Pile, ...] = ()
    has_set_aside: bool = False
    set_aside: tuple[str, ...] = ()
    taken: tuple[str, ...] = ()
    points: int = 0

    @property
    def strawmen(self) -> tuple[str, ...]:
        return tuple([pile.face_up for pile in self.piles if pile.face_up])


class State(Struct, frozen=True):
    options: m.Options
    scores: dict[int, int]
    sides: dict[int, Side]
    round: int = 0
    dealer: int | None = None
    leader: int | None = None
    trump_suit: str | None = None
    trump_rank: int | None = None
    trick: tuple[str, ...] = ()
    last_trick: m.TrickWon | None = None
    tallies: tuple[m.Tally, ...] = ()
    resigned: int | None = None
    played: tuple[str, ...] = ()

    @property
    def phase(self) -> Phase:
        if self.resigned is not None:
            return Phase.RESIGNED
        if self.tallies:
            return Phase.SCORED
        one, other = self.sides.values()
        if one.has_set_aside and other.has_set_aside:
            return Phase.TRICKS
        if self.trump_suit and self.trump_rank:
            return Phase.SET_ASIDE
        return Phase.TRUMPS if one.hand_size and other.hand_size else Phase.DEALING

    @property
    def trumps(self) -> Trumps:
        if self.trump_suit is None or self.trump_rank is None:
            raise ValueError("trumps haven't been chosen")
        return Trumps(self.trump_suit, self.trump_rank)

    def opponent(self, seat: int | None) -> int:
        first, second = self.sides
        return second if seat == first else first


def begin(options: m.Options, seats: tuple[int, ...], lead: int) -> State:
    """A new match. The table's lead counts for nothing, since every match draws for its first dealer."""
    return State(options, scores=dict.fromkeys(seats, 0), sides=dict.fromkeys(seats, Side()))


def evolve(state: State, event: Event) -> State:
    match event:
        case m.CardPlayed(seat, card, pile):
            side = state.sides[seat]
            side = _from_hand(side, (card,)) if pile is None else _uncovered(side, pile)
            return replace(state, sides={**state.sides, seat: side}, trick=(*state.trick, card))
        case m.TrickWon(winner, _, trick, points):
            side = state.sides[winner]
            state = _with_side(state, winner, taken=side.taken + trick, points=side.points + points)
            return replace(state, leader=winner, trick=(), last_trick=event, played=state.played + trick)
        case m.StrawmanTurnedUp(seat, pile, card):
            return _with_side(state, seat, piles=_with_pile(state.sides[seat], pile, Pile(card)))

        case m.RoundBegan(number, dealer, leader):
            return State(
                state.options, state.scores, dict.fromkeys(state.sides, Side()), number, dealer, leader
            )
        case DeckShuffled():
            return state  # the whole deck is dealt at once, so there is no stock to keep
        case m.StrawmenDealt(seat, face_up, under):
            hidden = under.cards if under else (None,) * len(face_up)
            piles = tuple(Pile(top, True, bottom) for top, bottom in zip(face_up, hidden, strict=True))
            return _with_side(state, seat, piles=piles)
        case m.HandDealt(seat, dealt):
            return _with_side(state, seat, hand=dealt.cards if dealt else (), hand_size=HAND_SIZE)
        case m.SuitChosen(_, suit):
            return replace(state, trump_suit=suit)
        case m.RankChosen(_, rank):
            return replace(state, trump_rank=rank)
        case m.CardSetAside(seat, chosen):
            known = (chosen.card,) if chosen else ()
            side = replace(_from_hand(state.sides[seat], known), has_set_aside=True, set_aside=known)
            return replace(state, sides={**state.sides, seat: side})

        case m.RoundScored(tallies):
            scores = {tally.seat: tally.score for tally in tallies}
            return replace(state, scores=scores, tallies=tallies, leader=None)
        case m.MatchResigned(seat):
            return replace(state, resigned=seat)
    raise ValueError(f"{event.TYPE} is no event of Vidrasso")


def _from_hand(side: Side, known: tuple[str, ...]) -> Side:
    hand = tuple([card for card in side.hand if card not in known])
    return replace(side, hand=hand, hand_size=side.hand_size - 1)


def _uncovered(side: Side, pile: int) -> Side:
    return replace(side, piles=_with_pile(side, pile, replace(side.piles[pile], face_up=None)))


def _with_pile(side: Side, place: int, pile: Pile) -> tuple[Pile, ...]:
    return (*side.piles[:place], pile, *side.piles[place + 1 :])


def _with_side(state: State, seat: int, **changes: Any) -> State:
    return replace(state, sides={**state.sides, seat: replace(state.sides[seat], **changes)})


def cards(state: State) -> Iterator[str]:
    yield from state.trick
    for side in state.sides.values():
        yield from side.hand + side.strawmen + side.set_aside + side.taken
        yield from (pile.hidden for pile in side.piles if pile.hidden)
