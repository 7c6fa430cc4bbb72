"""A round from the deal to the scoring: who may do what, and what follows."""

from collections.abc import Sequence

from engine.game import Card, Cards, Move, Play
from engine.messages import Refusal
from engine.vidrasso import messages as m
from engine.vidrasso import tricks
from engine.vidrasso.cards import DECK, RANKS, SUITS, in_order, points, read_card, read_suit, suit
from engine.vidrasso.state import HAND_SIZE, PILES, Phase, State

_SUIT_CHOICES = tuple(m.ChooseSuit(letter) for letter in SUITS)
_RANK_CHOICES = tuple(m.ChooseRank(rank) for rank in RANKS)
_PLAYS = {card: m.Play(card) for card in DECK}

_MEANWHILE = {
    Phase.TRUMPS: "Trumps are still being chosen.",
    Phase.SET_ASIDE: "Trumps are chosen, and each player now sets a card aside.",
    Phase.TRICKS: "The tricks have begun.",
    Phase.SCORED: "This round is over, and the next hasn't been dealt.",
}


def deal(play: Play[State]) -> None:
    state = play.state
    dealer = state.opponent(state.dealer) if state.round else list(state.sides)[play.draw_lot(2)]
    leader = state.opponent(dealer)
    play.emit(m.RoundBegan(state.round + 1, dealer, leader))
    deck = play.shuffle(DECK)
    half = 2 * PILES + HAND_SIZE
    for seat, share in (leader, deck[:half]), (dealer, deck[half:]):
        face_down, face_up, hand = share[:PILES], share[PILES:-HAND_SIZE], share[-HAND_SIZE:]
        play.emit(m.StrawmenDealt(seat, face_up, Cards(face_down)))
        play.emit(m.HandDealt(seat, Cards(in_order(hand))))
    if state.options.trump_choice == "random":
        play.emit(m.SuitChosen(None, list(SUITS)[play.draw_lot(len(SUITS))]))


def to_act(state: State) -> Sequence[int]:
    match state.phase:
        case Phase.TRICKS if len(state.trick) == 1:
            return [state.opponent(state.leader)]
        case Phase.TRICKS if not state.trick and state.leader is not None:
            return [state.leader]
        case Phase.TRUMPS:
            return [seat for seat in state.sides if _trump_choices(state, seat)]
        case Phase.SET_ASIDE:
            return [seat for seat, side in state.sides.items() if not side.has_set_aside]
    return ()


def legal(state: State, seat: int) -> Sequence[Move]:
    """A seat's moves, in the order that a time-out picks from: by suit, and then from Ace to 9."""
    if seat not in to_act(state):
        return ()
    match state.phase:
        case Phase.TRUMPS:
            return _trump_choices(state, seat)
        case Phase.SET_ASIDE:
            return [m.SetAside(card) for card in state.sides[seat].hand]
    return [_PLAYS[card] for card in in_order(_playable(state, seat))]


def decide(play: Play[State], seat: int, move: Move) -> None:
    match move:
        case m.ChooseSuit(typed):
            letter = read_suit(typed)
            _require_choice(play.state, seat, m.ChooseSuit(letter), instead="rank")
            play.emit(m.SuitChosen(seat, letter))
        case m.ChooseRank(rank):
            _require_choice(play.state, seat, m.ChooseRank(rank), instead="suit")
            play.emit(m.RankChosen(seat, rank))
        case m.SetAside(typed):
            _set_aside(play, seat, read_card(typed))
        case m.Play(typed):
            _play_card(play, seat, read_card(typed))


def time_out(play: Play[State], seat: int) -> None:
    decide(play, seat, legal(play.state, seat)[0])


def resign(play: Play[State], seat: int) -> None:
    play.emit(m.MatchResigned(seat))
    play.end([play.state.opponent(seat)], "resigned")


def _trump_choices(state: State, seat: int) -> Sequence[Move]:
    suits = () if state.trump_suit else _SUIT_CHOICES
    ranks = () if state.trump_rank else _RANK_CHOICES
    match state.options.trump_choice:
        case "trailer":
            is_first_pick = bool(suits and ranks)
            return (*suits, *ranks) if is_first_pick == (seat == _trailer(state)) else ()
        case _ if seat == state.dealer:
            return () if suits else ranks
        case "fixed":
            return suits
    return ()


def _trailer(state: State) -> int:
    """The player behind on points, or the non-dealer if they are level."""
    return min(state.scores, key=lambda seat: (state.scores[seat], seat == state.dealer))


def _playable(state: State, seat: int) -> Sequence[str]:
    side = state.sides[seat]
    within_reach = side.hand + side.strawmen
    return tricks.may_follow(state.trick[0], within_reach, state.trumps) if state.trick else within_reach


def _require_phase(state: State, phase: Phase) -> None:
    if state.phase != phase:
        raise Refusal("wrong_phase", _MEANWHILE[state.phase])


def _require_choice(state: State, seat: int, choice: Move, instead: str) -> None:
    _require_phase(state, Phase.TRUMPS)
    choices = _trump_choices(state, seat)
    if not choices:
        raise Refusal("not_your_turn", "Your opponent is choosing.")
    if choice not in choices:
        raise Refusal("wrong_choice", f"You are to choose the trump {instead}.")


def _set_aside(play: Play[State], seat: int, card: str) -> None:
    _require_phase(play.state, Phase.SET_ASIDE)
    side = play.state.sides[seat]
    if side.has_set_aside:
        raise Refusal("already_set_aside", "You have set a card aside, and that can't be undone.")
    if card in side.strawmen:
        raise Refusal("not_from_hand", f"{card} is a strawman. Set aside a card from your hand.")
    if card not in side.hand:
        raise Refusal("card_not_held", f"{card} isn't in your hand.")
    play.emit(m.CardSetAside(seat, Card(card)))


def _play_card(play: Play[State], seat: int, card: str) -> None:
    state, side = play.state, play.state.sides[seat]
    _require_phase(state, Phase.TRICKS)
    if seat not in to_act(state):
        raise Refusal("not_your_turn", "Your opponent is to play.")
    # A player's own face-down card gets the same answer as any other, or guessing would reveal it.
    if card not in side.hand + side.strawmen:
        raise Refusal("card_not_held", f"{card} is neither in your hand nor among your face-up strawmen.")
    if card not in _playable(state, seat):
        raise Refusal("must_follow", f"You have {SUITS[suit(state.trick[0])]}, so play one or a trump.")
    pile = next((place for place, pile in enumerate(side.piles) if pile.face_up == card), None)
    play.emit(m.CardPlayed(seat, card, pile))
    if state.trick:
        _finish_trick(play, leader=state.opponent(seat), follower=seat)


def _finish_trick(play: Play[State], leader: int, follower: int) -> None:
    led, followed = trick = play.state.trick
    place, reason = tricks.winner(led, followed, play.state.trumps)
    play.emit(m.TrickWon((leader, follower)[place], leader, trick, points(trick), reason))
    for seat in leader, follower:
        for place, pile in enumerate(play.state.sides[seat].piles):
            if pile.hidden and not pile.face_up:
                play.emit(m.StrawmanTurnedUp(seat, place, pile.hidden))
    if len(play.state.played) == len(DECK) - len(play.state.sides):  # all but those set aside
        _score_round(play)


def _score_round(play: Play[State]) -> None:
    play.emit(m.RoundScored(tuple(_tally(play.state, seat) for seat in play.state.sides)))
    scores = play.state.scores
    behind, ahead = sorted(scores, key=scores.__getitem__)
    if scores[ahead] >= play.state.options.target and scores[ahead] > scores[behind]:
        play.end([ahead], "target_reached")


def _tally(state: State, seat: int) -> m.Tally:
    side = state.sides[seat]
    giver = state.opponent(seat) if state.options.set_aside == "gift" else seat
    extra = points(state.sides[giver].set_aside)
    return m.Tally(
        seat, side.set_aside[0], side.points, extra, score=state.scores[seat] + side.points + extra
    )
