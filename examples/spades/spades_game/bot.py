"""A plain strategy: bid the sure tricks, and win as cheaply as possible until the team has its bid."""

from engine.game import Dice, Move, Sight
from spades_game import messages as m
from spades_game.rules import winning
from spades_game.state import RANKS, SEATS, SPADES, SpadesState


def strong(seen: Sight, _dice: Dice) -> Move:
    public: SpadesState = seen.state
    if seen.seat not in public.bids:
        spades = sum(card[1] == SPADES for card in seen.hand)
        sure = sum(card[0] in "KA" for card in seen.hand) + max(0, spades - 3)
        return m.Bid(min(max(1, sure), len(seen.hand)))
    playable = (move.card for move in seen.legal if isinstance(move, m.PlayCard))
    cheapest_first = sorted(playable, key=lambda card: (card[1] == SPADES, RANKS.index(card[0])))
    team = SEATS[seen.seat % 2 :: 2]
    wants_tricks = sum(public.taken[seat] - public.bids[seat] for seat in team) < 0
    if not wants_tricks or (public.trick and winning(public.trick).seat in team):
        return m.PlayCard(cheapest_first[0])
    if not public.trick:
        return m.PlayCard(max(cheapest_first, key=lambda card: RANKS.index(card[0])))
    tries = (m.CardPlayed(seen.seat, card) for card in cheapest_first)
    return m.PlayCard(
        next((one.card for one in tries if winning((*public.trick, one)) == one), cheapest_first[0])
    )
