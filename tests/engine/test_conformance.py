"""Every game obeys the laws, and a game that breaks one is caught."""

import dataclasses
from typing import Any

import pytest
from msgspec.structs import replace

from engine.messages import Event, Refusal
from engine.table.hosting import registry
from engine.testing.conformance import LAWS, check, conservation, moves, progress, replay, secrecy
from tests.engine import high_card

SOUND = high_card.GAME


@pytest.mark.slow
@pytest.mark.parametrize("law", LAWS, ids=lambda law: law.__name__)
@pytest.mark.parametrize("game", [*registry.games(), SOUND], ids=lambda game: game.id)
def test_every_game_obeys(game, law):
    check(game, law)


class Noted(Event, frozen=True):
    note: Any


def noting(note):
    """Changes to the sound game that make it announce something after each deal."""

    def deal(play):
        SOUND.deal(play)
        play.emit(Noted(note(play.state)))

    return {
        "deal": deal,
        "events": (*SOUND.events, Noted),
        "evolve": lambda state, event: state if isinstance(event, Noted) else SOUND.evolve(state, event),
    }


def a_held_card(state):
    return state.hands[state.opener][0]


def refuse_with_a_hint(play, seat, move):
    if isinstance(move, high_card.Show) and move.card in play.state.stock:
        raise Refusal("in_the_stock", "Nobody holds that card.")
    SOUND.decide(play, seat, move)


def take_any_bid(play, seat, move):
    SOUND.decide(play, seat, high_card.Bid(9) if move == high_card.Bid(10) else move)


def scribble_before_deciding(play, seat, move):
    play.state.points[seat] += 1
    SOUND.decide(play, seat, move)


def pay_from_nowhere(play):
    SOUND.deal(play)
    play.charge(play.state.opener, -1)


def fine_the_slow(play, seat):
    play.charge(seat, min(1, play.stack(seat)))
    SOUND.time_out(play, seat)


def lose_a_card(state, event):
    state = SOUND.evolve(state, event)
    return replace(state, stock=state.stock[:-1]) if isinstance(event, high_card.HandScored) else state


def keep_every_deck(state, event):
    after = SOUND.evolve(state, event)
    return replace(after, stock=after.stock + state.stock) if after.number > state.number else after


def forget_who_left(state, event):
    after = SOUND.evolve(state, event)
    if after.number > state.number:
        return replace(after, points=dict.fromkeys(state.hands, 0) | after.points)
    return after


def bid_with_no_hand(state, seat, stack):
    return SOUND.legal(state, seat, stack) if seat in state.hands else [high_card.Bid(2)]


def wait_with_no_hand(play, seat):
    if seat in play.state.hands:
        SOUND.time_out(play, seat)


def show_the_stock(state):
    return replace(SOUND.view(state), shown={**state.shown, -1: state.stock[:1]})


SWAP = secrecy.unseen_cards_change_nothing_that_a_viewer_gets
OWN_SECRETS = secrecy.a_viewers_own_secrets_are_enough_for_their_view
MOVES = moves.listed_moves_work_and_others_change_nothing
FOLD = replay.folding_the_log_gives_the_live_state
TIME_OUTS = progress.time_outs_alone_end_a_game_at_no_cost

FAULTS = {
    "announces a held card": (noting(a_held_card), SWAP, "swapping"),
    "hints at a held card": (noting(lambda state: a_held_card(state)[-1]), SWAP, "swapping"),
    "leaks by a refusal": ({"decide": refuse_with_a_hint}, SWAP, "swapping"),
    "shows the stock": ({"view": show_the_stock}, OWN_SECRETS, "rests on a secret"),
    "loses a card": ({"evolve": lose_a_card}, conservation.cards_are_conserved, "cards lost"),
    "pays from nowhere": (
        {"deal": pay_from_nowhere, "entry_fee": lambda options: 0},
        conservation.isk_is_conserved,
        "negative",
    ),
    "lists a refused move": (
        {"legal": lambda *seat: [*SOUND.legal(*seat), high_card.Bid(1)]},
        MOVES,
        "refused",
    ),
    "hides a legal move": ({"legal": lambda *seat: SOUND.legal(*seat)[:1]}, MOVES, "but works"),
    "takes more than the most": ({"decide": take_any_bid}, MOVES, "but works"),
    "changes state in place": ({"decide": scribble_before_deciding}, MOVES, "in place"),
    "decides without recording": ({"decide": scribble_before_deciding}, FOLD, "another state"),
    "logs a float": (noting(lambda state: 0.5), FOLD, "float"),
    "logs numbers as keys": (noting(lambda state: state.points), FOLD, "keys"),
    "fines a time-out": ({"time_out": fine_the_slow}, TIME_OUTS, "cost ISK"),
    "ignores a time-out": ({"time_out": lambda play, seat: None}, TIME_OUTS, "made no move"),
    "deals a leaver back in": (
        {"evolve": forget_who_left, "legal": bid_with_no_hand, "time_out": wait_with_no_hand},
        progress.a_leaver_is_never_to_act_again,
        "left",
    ),
    "hoards old decks": ({"evolve": keep_every_deck}, progress.state_does_not_grow_with_age, "grew"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_game_is_caught_if_it(fault):
    changes, law, complaint = FAULTS[fault]
    broken = dataclasses.replace(SOUND, **changes)
    with pytest.raises(AssertionError, match=complaint):
        check(broken, law, shrink=False)
