"""The course of a hand, and of a game of many."""

from collections.abc import Sequence

from engine.game import Cards, Move, Play
from engine.messages import Refusal
from engine.vswp import betting, cricket, multipliers, objects, showdown, weather
from engine.vswp import messages as m
from engine.vswp.scoring import PIT_SIZE
from engine.vswp.state import State

_NEXT_STREET: dict[m.Street, tuple[m.Street, int]] = {
    "pit": ("knuckle", 1),
    "knuckle": ("flaps", 4),
    "flaps": ("pants", 1),
}


def deal(play: Play[State]) -> None:
    state, button = play.state, _next_button(play)
    rotation = weather.rotation(button, state.players, state.options.rainy)
    play.emit(
        m.HandBegan(state.hand.number + 1, button, rotation.direction, rotation.betting, _glasses(play))
    )
    if state.options.ante:
        for seat in rotation.betting:
            play.emit(m.AntePaid(seat, min(state.options.ante, state.chips[seat])))
    play.shuffle(state.deck.keys())
    for seat in rotation.dealing:
        play.emit(m.PitDealt(seat, Cards(play.state.hand.stock[:PIT_SIZE])))
    _play_on(play)


def to_act(state: State) -> Sequence[int]:
    return objects.voters(state) if state.hand.turn is None else (state.hand.turn,)


def legal(state: State, seat: int, _stack: int) -> Sequence[Move]:
    return objects.legal(state, seat) if state.offer else betting.legal(state, seat)


def decide(play: Play[State], seat: int, move: Move) -> None:
    if seat not in play.state.players:
        raise Refusal("out_of_game", "You have no chips left in this game.")
    match move:
        case m.AgreeToEnd():
            _agree_to_end(play, seat)
        case m.OfferObject(name):
            objects.offer(play, seat, name)
        case m.Vote(agree, value):
            objects.vote(play, seat, agree, value)
        case m.TakeGuard():
            cricket.take_guard(play, seat)
        case m.Bowl():
            cricket.bowl(play, seat)
        case _:
            betting.act(play, seat, move)
            _play_on(play)


def decide_ignoring_punctuation(play: Play[State], seat: int, move: Move) -> None:
    """Like `decide`, but it ignores punctuation in a spoken multiplier, so "Alpha!" is Alpha."""
    if isinstance(move, m.Declare):
        move = m.Declare(*(said and multipliers.unpunctuated(said) for said in (move.word, move.gesture)))
    decide(play, seat, move)


def time_out(play: Play[State], seat: int) -> None:
    if play.state.offer:
        objects.vote(play, seat, agree=False, value=None)
        return
    play.emit(m.Folded(seat, "timed_out") if betting.owed(play.state, seat) else m.Checked(seat))
    _play_on(play)


def leave(play: Play[State], seat: int) -> None:
    state, hand = play.state, play.state.hand
    if seat not in state.players:
        return
    if hand.over:
        play.emit(m.ChipsForfeited(seat, state.chips[seat]))
        objects.count_votes(play)
        _end_game_if_due(play)
    elif seat in hand.live and not state.chips[seat]:
        play.emit(m.StayingForTheHand(seat))
    else:
        if seat in hand.live:
            play.emit(m.Folded(seat, "left"))
        play.emit(m.ChipsForfeited(seat, state.chips[seat]))
        if hand.turn not in _yet_to_act(play.state):
            _play_on(play)


def _next_button(play: Play[State]) -> int:
    players, last = play.state.players, play.state.hand
    if last.button is None:
        return players[play.draw_lot(len(players))]
    return weather.round_from(last.button, last.direction, players)[0]


def _glasses(play: Play[State]) -> tuple[m.Glass, ...]:
    ordered = ((seat, play.preference(seat, m.Drink)) for seat in play.state.players)
    return tuple(m.Glass(seat, d.kind, d.garnishes) for seat, d in ordered if d and d.kind != "none")


def _yet_to_act(state: State) -> list[int]:
    """Who must still act in this round, in the order of play."""
    able = betting.can_bet(state)
    if len(state.hand.live) == 1 or state.hand.gargled is not None:
        return []
    if len(able) == 1:
        return able if betting.owed(state, able[0]) else []
    return [seat for seat in able if seat not in state.hand.round.bets or betting.owed(state, seat)]


def _play_on(play: Play[State]) -> None:
    """Passes the action on, dealing as each round ends, until someone must act or the hand is over."""
    while len((hand := play.state.hand).live) > 1 and hand.street != "pants":
        if waiting := _yet_to_act(play.state):
            later = hand.order[hand.order.index(hand.turn) + 1 :] if hand.turn is not None else ()
            play.emit(m.ActionPassed(to=next((seat for seat in later if seat in waiting), waiting[0])))
            return
        street, count = _NEXT_STREET[hand.street]
        play.emit(m.CommunityDealt(street, hand.stock[:count]))
    _end_hand(play)


def _end_hand(play: Play[State]) -> None:
    showdown.award_pots(play)
    state = play.state
    play.emit(m.HandEnded(state.hand.number, out=tuple(s for s in state.players if not state.chips[s])))
    staying = [seat for seat in play.state.players if seat not in state.leaving]
    # If leavers won every chip that was left, they won the game before they had to give any up.
    keeping = staying or play.state.players
    for seat, chips in state.chips.items():
        if chips and seat not in keeping:
            play.emit(m.ChipsForfeited(seat, chips))
    _end_game_if_due(play)


def _agree_to_end(play: Play[State], seat: int) -> None:
    if seat in play.state.agreed:
        raise Refusal("no_change", "You have agreed to end already.")
    play.emit(m.EndAgreed(seat))
    if play.state.hand.over:
        _end_game_if_due(play)


def _end_game_if_due(play: Play[State]) -> None:
    state = play.state
    if len(state.players) == 1:
        reason = "last_standing"
    elif state.hand.number >= state.options.max_hands:
        reason = "max_hands"
    elif all(seat in state.agreed or seat in state.leaving for seat in state.players):
        reason = "agreed"
    else:
        return
    places = _places(state)
    play.end([seat for seat in state.players if places[seat] == 1], reason, places, scores=state.chips)


def _places(state: State) -> dict[int, int]:
    """Those still in come first, by their chips. The rest follow, the last to go out first."""
    merits = {seat: (False, order) for order, level in enumerate(state.out) for seat in level}
    merits |= {seat: (True, state.chips[seat]) for seat in state.players}
    return {seat: 1 + sum(other > merit for other in merits.values()) for seat, merit in merits.items()}
