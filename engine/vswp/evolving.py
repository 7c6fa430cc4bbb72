"""Folds events into a game."""

from typing import Any

from msgspec.structs import replace

from engine.game import DeckShuffled
from engine.messages import Event
from engine.vswp import messages as m
from engine.vswp.scoring import PIT_SIZE
from engine.vswp.state import BettingRound, Hand, Offer, State

_OBJECTS_KEPT = 5


def evolve(state: State, event: Event) -> State:
    hand = state.hand
    match event:
        case m.ActionPassed(to):
            return _with_hand(state, turn=to)
        case m.Checked(seat):
            return _bet(state, seat, 0)
        case m.Called(seat, amount):
            return _bet(state, seat, amount)
        case m.BetMade(seat, amount, base, _, rubber_chicken):
            state = _with_hand(state, last_base=base)
            return _bet(state, seat, amount, base_bet=base, rubber_chicken=rubber_chicken)
        case m.Multiplied(seat, to, amount):
            return _bet(state, seat, amount, chain=(*hand.round.chain, to))
        case m.Gargled(seat, amount):
            return _bet(_with_hand(state, gargled=seat), seat, amount)
        case m.Folded(seat):
            return _with_hand(state, folded=(*hand.folded, seat))

        case m.HandBegan(number, button, direction, order, drinks):
            paid = dict.fromkeys(sorted(order), 0)
            return replace(state, hand=Hand(number, button, direction, order, drinks, paid=paid, over=False))
        case m.AntePaid(seat, amount):
            return _into_pot(state, seat, amount)
        case DeckShuffled(secret=deck):
            return _with_hand(state, stock=deck.cards if deck else ())
        case m.PitDealt(seat, pit):
            pits = {**hand.pits, seat: pit.cards if pit else ()}
            return _with_hand(state, pits=pits, stock=hand.stock[PIT_SIZE:])
        case m.CommunityDealt(street, dealt):
            fresh = BettingRound(previous_base=hand.round.base_bet)
            community, stock = hand.community + dealt, hand.stock[len(dealt) :]
            return _with_hand(state, street=street, community=community, stock=stock, round=fresh, turn=None)

        case m.HandsShown():
            return _with_hand(state, showdown=event)
        case m.ChipsReturned(seat, amount):
            return _into_pot(state, seat, -amount)
        case m.PotWon(amount, _, shares):
            chips = state.chips | {share.seat: state.chips[share.seat] + share.amount for share in shares}
            return _with_hand(replace(state, chips=chips), pot=hand.pot - amount, won=(*hand.won, event))
        case m.HandEnded(_, out):
            return _with_hand(_without_players(state, out), turn=None, over=True)

        case m.StayingForTheHand(seat):
            return replace(state, leaving=(*state.leaving, seat))
        case m.ChipsForfeited(seat, amount):
            state = replace(state, chips={**state.chips, seat: 0}, forfeited=state.forfeited + amount)
            return _without_players(state, (seat,))
        case m.EndAgreed(seat):
            return replace(state, agreed=tuple(sorted((*state.agreed, seat))))

        case m.GuardTaken(seat):
            return _with_hand(state, guards=(*hand.guards, seat))
        case m.Bowled(seat, _, delivery):
            return _with_hand(state, bowled={**hand.bowled, seat: delivery})
        case m.ObjectOffered(seat, name):
            return _with_hand(replace(state, offer=Offer(seat, name)), offered=(*hand.offered, seat))
        case m.ObjectVoted(seat) if state.offer:
            return replace(state, offer=replace(state.offer, votes={**state.offer.votes, seat: event}))
        case m.ObjectAgreed() if state.offer:
            return replace(state, offer=replace(state.offer, with_the_dealer=True))
        case m.ObjectDeclined():
            return replace(state, offer=None)
        case m.ObjectValued(seat, _, value):
            chips, objects = (
                {**state.chips, seat: state.chips[seat] + value},
                (*state.objects, event)[-_OBJECTS_KEPT:],
            )
            return replace(
                state, offer=None, chips=chips, objects=objects, from_objects=state.from_objects + value
            )
    raise ValueError(f"{event.TYPE} is no event of Viking Secret Wildcard Poker")


def _bet(state: State, seat: int, amount: int, **changes: Any) -> State:
    betting = state.hand.round
    bets = {**betting.bets, seat: betting.bets.get(seat, 0) + amount}
    return _with_hand(_into_pot(state, seat, amount), round=replace(betting, bets=bets, **changes))


def _into_pot(state: State, seat: int, amount: int) -> State:
    hand = state.hand
    state = replace(state, chips={**state.chips, seat: state.chips[seat] - amount})
    return _with_hand(state, paid={**hand.paid, seat: hand.paid[seat] + amount}, pot=hand.pot + amount)


def _without_players(state: State, gone: tuple[int, ...]) -> State:
    """Of those who go out in one hand, whoever brought more chips to it lasts longer."""
    paid = {seat: state.hand.paid.get(seat, 0) for seat in gone if seat in state.players}
    groups = (tuple(seat for seat in paid if paid[seat] == chips) for chips in sorted({*paid.values()}))
    players = tuple(seat for seat in state.players if seat not in gone)
    return replace(state, players=players, out=(*state.out, *groups))


def _with_hand(state: State, **changes: Any) -> State:
    return replace(state, hand=replace(state.hand, **changes))
