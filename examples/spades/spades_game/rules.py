"""Bidding, taking tricks and scoring."""

from collections.abc import Sequence

from engine.game import Cards, Move, Play
from engine.messages import Refusal
from spades_game import messages as m
from spades_game.state import DECK, RANKS, SEATS, SPADES, SpadesState, State

NIL_POINTS = 100
MOST_BAGS, BAG_PENALTY = 10, 100


def deal(play: Play[State]) -> None:
    play.shuffle(DECK)
    for seat in SEATS:
        play.emit(m.HandDealt(seat, Cards(play.state.stock[: play.state.options.cards])))
    rounds_played = play.state.public.round
    play.emit(m.BiddingOpened(rounds_played + 1, (play.state.lead + rounds_played) % 4))


def legal(state: State, seat: int, _stack: int = 0) -> Sequence[Move]:
    public, hand = state.public, sorted(state.hands.get(seat, ()), key=DECK.index)
    if seat != public.turn:
        return []
    if seat not in public.bids:
        return [m.Bid(tricks) for tricks in range(state.options.cards + 1)]
    if public.trick:
        proper = [card for card in hand if card[1] == public.trick[0].card[1]]
    else:
        proper = [card for card in hand if card[1] != SPADES or public.spades_broken]
    return [m.PlayCard(card) for card in proper or hand]


def decide(play: Play[State], seat: int, move: Move) -> None:
    if seat != play.state.public.turn:
        raise Refusal("not_your_turn", "It isn't your turn.")
    if move not in legal(play.state, seat):
        raise Refusal("illegal_move", "Bid first. Then follow suit, and lead no spade until one is played.")
    match move:
        case m.Bid(tricks):
            play.emit(m.BidMade(seat, tricks))
        case m.PlayCard(card):
            play.emit(m.CardPlayed(seat, card))
            if len(play.state.public.trick) == len(SEATS):
                _take_trick(play)


def time_out(play: Play[State], seat: int) -> None:
    """Bids a quarter of the tricks, or plays the first card that may be played."""
    is_bidding = seat not in play.state.public.bids
    decide(
        play, seat, m.Bid(max(1, play.state.options.cards // 4)) if is_bidding else legal(play.state, seat)[0]
    )


def leave(play: Play[State], seat: int) -> None:
    play.emit(m.SeatAbandoned(seat))
    if (seat + 2) % 4 in play.state.public.abandoned:
        _end(play, 1 - seat % 2, "conceded")
    else:
        play.play_on_for(seat)


def winning(trick: Sequence[m.CardPlayed]) -> m.CardPlayed:
    """The highest spade, or else the highest card of the suit that was led."""
    led = trick[0].card[1]
    return max(trick, key=lambda one: (one.card[1] == SPADES, one.card[1] == led, RANKS.index(one.card[0])))


def tally(public: SpadesState, team: int) -> m.Tally:
    bidders = [seat for seat in SEATS[team::2] if public.bids[seat]]
    nils = [seat for seat in SEATS[team::2] if not public.bids[seat]]
    bid, made = sum(public.bids[seat] for seat in bidders), sum(public.taken[seat] for seat in bidders)
    spoilt = sum(public.taken[seat] for seat in nils)
    new_bags = max(0, made - bid) + spoilt
    penalties, bags = divmod(public.bags[team] + new_bags, MOST_BAGS)
    points = (10 * bid if made >= bid else -10 * bid) + new_bags - BAG_PENALTY * penalties
    points += sum(-NIL_POINTS if public.taken[seat] else NIL_POINTS for seat in nils)
    return m.Tally(bid, made + spoilt, points, public.scores[team] + points, bags)


def _take_trick(play: Play[State]) -> None:
    play.emit(m.TrickTaken(winning(play.state.public.trick).seat))
    if any(play.state.public.hand_sizes.values()):
        return
    play.emit(m.RoundScored((tally(play.state.public, 0), tally(play.state.public, 1))))
    options, scores = play.state.options, play.state.public.scores
    ahead = None if scores[0] == scores[1] else scores.index(max(scores))
    if ahead is not None and scores[ahead] >= options.target:
        _end(play, ahead, "target")
    elif play.state.public.round == options.rounds:
        _end(play, ahead, "rounds")


def _end(play: Play[State], team: int | None, reason: str) -> None:
    scores = {seat: play.state.public.scores[seat % 2] for seat in SEATS}
    play.end([] if team is None else SEATS[team::2], reason, scores=scores)
