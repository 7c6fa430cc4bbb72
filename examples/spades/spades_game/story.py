"""Spades in words."""

from collections.abc import Sequence

from engine.messages import Event
from engine.story import Line, Who, cards, counted, listed, say
from spades_game import messages as m
from spades_game.state import SEATS, State


def tell(_state: State, event: Event, who: Who) -> Sequence[Line]:
    match event:
        case m.HandDealt(seat, hand) if hand:
            return [say("deal", "{} is dealt {}.", who(seat), cards(*hand.cards))]
        case m.BiddingOpened(number, seat):
            return [say("deal", "Round {} is dealt, and {} bids first.", number, who(seat))]
        case m.BidMade(seat, tricks):
            return [say("move", "{} bids {}.", who(seat), tricks or "nil")]
        case m.CardPlayed(seat, card):
            return [say("move", "{} plays {}.", who(seat), cards(card))]
        case m.TrickTaken(seat):
            return [say("move", "{} takes the trick.", who(seat))]
        case m.RoundScored(tallies):
            return [_scored(team, one, who) for team, one in enumerate(tallies)]
    return []


def _scored(team: int, tally: m.Tally, who: Who) -> Line:
    partners, taken = listed(map(who, SEATS[team::2])), counted(tally.taken, "trick")
    template = "{} bid {} and took {}, for {} and a score of {}."
    return say("result", template, partners, tally.bid, taken, f"{tally.points:+}", tally.score)
