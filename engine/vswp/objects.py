"""Outside objects as stakes. They become chips; no ISK is made or moved."""

from collections.abc import Sequence

from engine.game import Move, Play, Query
from engine.messages import Refusal
from engine.names import tidy_name
from engine.vswp import messages as m
from engine.vswp.state import State

TOPIC = "object"


def voters(state: State) -> list[int]:
    """Those who have yet to vote on the object on offer."""
    offer = state.offer
    if offer is None or offer.with_the_dealer:
        return []
    return [seat for seat in state.players if seat != offer.seat and seat not in offer.votes]


def legal(state: State, seat: int) -> Sequence[Move]:
    if seat not in voters(state):
        return ()
    return [m.Vote(agree, value) for agree in (True, False) for value in (0, state.options.chips)]


def offer(play: Play[State], seat: int, name: str) -> None:
    state = play.state
    if not state.hand.over:
        raise Refusal("hand_in_play", "An object can be offered only between hands.")
    if state.offer:
        raise Refusal("object_on_offer", "Another object is being valued.")
    if seat in state.hand.offered:
        raise Refusal("already_offered", "You may offer one object between two hands.")
    play.emit(m.ObjectOffered(seat, tidy_name(name)))


def vote(play: Play[State], seat: int, agree: bool, value: int | None) -> None:
    if seat not in voters(play.state):
        raise Refusal("nothing_to_vote_on", "No object is waiting for your vote.")
    if value is not None and value > play.state.options.chips:
        raise Refusal("value_too_large", f"An object is worth at most {play.state.options.chips} chips.")
    play.emit(m.ObjectVoted(seat, agree, value))
    count_votes(play)


def count_votes(play: Play[State]) -> None:
    state, offered = play.state, play.state.offer
    if offered is None or (offered.seat in state.players and (offered.with_the_dealer or voters(state))):
        return
    votes = [offered.votes[seat] for seat in state.players if seat in offered.votes]
    if offered.seat not in state.players or 2 * sum(vote.agree for vote in votes) < max(1, len(votes)):
        play.emit(m.ObjectDeclined(offered.seat, offered.name))
        return
    values = [vote.value for vote in votes if vote.value is not None]
    average = sum(values) // len(values)
    play.emit(m.ObjectAgreed(offered.seat, offered.name, average))
    text = f'How many chips is "{offered.name}" worth? The players\' average is {average:,}.'
    play.ask_dealer(Query(TOPIC, offered.seat, text, default=average, most=state.options.chips))


def valued(play: Play[State], query: Query, value: int) -> None:
    if (offered := play.state.offer) and offered.with_the_dealer and offered.seat == query.seat:
        play.emit(m.ObjectValued(offered.seat, offered.name, value))
