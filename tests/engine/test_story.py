"""Games in words."""

import ast
import inspect
import re
from datetime import datetime
from typing import get_args

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine import story
from engine.shuffle import commitment
from engine.story import AmountPart, CardPart, PlayerPart, TextPart
from engine.table import commands as c
from engine.table import events as e
from engine.table import evolve
from engine.table.hosting import registry
from engine.table.house_rules import story as book_story
from engine.table.words import clocks, fairness, games, life_cycle, money, pauses, seats
from engine.table.words import story as table_story
from engine.table.words.story import known_at, tell
from engine.testing import registered, seated
from engine.testing.conformance.sessions import plans, played
from engine.videtwolle.messages import Build, Discard, Ready
from engine.vswp.messages import Bet, Call, Declare, Drink, Fold
from tests.engine import high_card
from tests.engine.vidrasso import deals
from tests.engine.vswp import hands

GAMES = {game.id: game for game in registry.games()}
SILENT = {
    "commanded", "turn_cancelled", "interval_ended", "transfer_confirmed", "turn_passed", "action_passed",
}  # fmt: skip
SILENT_OUT_OF_TURN = {"turn_taken"}
DECK = "WP1 WP2 WP3 RP5 GP5  WP4 WF1 WF3 RP3 GP2  GR4"


def lines(table, seen=lambda event: event):
    state = None
    for event in table.log:
        yield from tell(state, seen(event))
        state = evolve(state, event)


def told(table, kind=None, seen=lambda event: event):
    return [line.text for line in lines(table, seen) if kind in (None, line.kind)]


def events_with_a_case(module):
    nodes = list(ast.walk(ast.parse(inspect.getsource(module))))
    named = [node.cls for node in nodes if type(node) is ast.MatchClass]
    tests = (node for node in nodes if type(node) is ast.Compare)
    named += [test.comparators[0] for test in tests if ast.unparse(test).startswith("type(event) is e.")]
    return {ast.unparse(one).rpartition(".")[2] for one in named}


def test_the_table_has_a_case_for_each_of_its_events():
    modules = table_story, book_story, clocks, fairness, games, life_cycle, money, pauses, seats
    with_a_case = set().union(*map(events_with_a_case, modules))
    for event in set(e.ALL) - table_story._UNTOLD:
        teller = table_story._TELLERS.get(event)
        if teller and teller.__name__ == event.TYPE:
            continue  # it has a function of its own
        assert event.__name__ in with_a_case
        assert teller or event.__name__ in events_with_a_case(table_story)


@pytest.mark.parametrize(
    "game", [game for game in GAMES.values() if game.tell is not story.plainly], ids=lambda g: g.id
)
def test_a_game_with_its_own_words_has_a_case_for_each_of_its_events(game):
    assert {event.__name__ for event in game.events} - events_with_a_case(
        inspect.getmodule(game.tell)
    ) == set()


@pytest.mark.parametrize("game", GAMES)
@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
@given(data=st.data())
def test_every_event_is_told_or_meant_to_be_silent_and_no_secret_comes_from_the_state(game, data):
    everything = a_seats = None
    for event in played(GAMES[game], data.draw(plans(GAMES[game]))).log:
        sentences = tell(everything, event)
        assert bool(sentences) != (event.TYPE in SILENT) or event.TYPE in SILENT_OUT_OF_TURN
        endings = "?" if event.TYPE == "dealer_asked" else (".", '."')
        assert all(line.text.endswith(endings) for line in sentences)
        for line in sentences:
            words = "".join(part.text for part in line.parts if type(part) is story.TextPart)
            assert line.kind == "fairness" or not re.search(r"[_{}\[\]]|\b(seat \d|t1|true|false)\b", words)
        known = known_at(0, event)
        assert tell(everything, known) == tell(a_seats, known)
        everything, a_seats = evolve(everything, event), evolve(a_seats, known)


def test_a_game_with_no_words_of_its_own_is_told_by_its_events_names_and_fields():
    with registered(high_card.GAME):
        table = seated(high_card.GAME.id)
        first, second = table.hand(0)
        moves = told(table, "move", lambda event: known_at(0, event))
    assert moves[:2] == [f'Ann: pair dealt (cards ["{first}","{second}"]).', "Bob: pair dealt."]


@pytest.mark.parametrize("reason", get_args(e.Departure))
def test_every_reason_for_leaving_has_words(reason):
    [line] = tell(seated("videtwolle").state, e.PlayerLeft(0, "ann", reason, 5, "t"))
    assert re.fullmatch(r"Ann leaves, [a-z' -]+, and takes 5 ISK home\.", line.text)


def test_a_sentence_keeps_names_cards_and_amounts_apart_and_braces_in_a_name_stay_text():
    line = story.say("move", "{} pays {} for {}.", PlayerPart("{}", 1), story.isk(1200), story.cards("WP1"))
    assert line.parts == (
        PlayerPart("{}", 1), TextPart(" pays "), AmountPart("1,200 ISK", 1200, "isk"),
        TextPart(" for "), CardPart("WP1"), TextPart("."),
    )  # fmt: skip


@pytest.mark.parametrize(
    ("ms", "text"), [(0, "0 ms"), (999, "999 ms"), (1000, "1 s"), (30_000, "30 s"), (1_200_010, "1,200.01 s")]
)
def test_a_duration_is_exact(ms, text):
    assert story.duration(ms) == text


def test_a_moment_beyond_the_calendar_is_still_told():
    assert story.moment(2**53).text == "9007199254740992 ms after 1970"


@pytest.mark.parametrize(
    ("seat", "moves"),
    [
        (0, ["Ann builds, and draws GR4.", "Ann discards GP5."]),
        (1, ["Ann builds, and draws a card.", "Ann discards a card."]),
        (None, ["Ann builds, and draws a card.", "Ann discards a card."]),
    ],
)
def test_a_card_is_named_only_to_its_holder(seat, moves):
    table = seated("videtwolle", deck=DECK).play(0, Build(), Discard("GP5"))
    assert told(table, "move", lambda event: known_at(seat, event)) == moves


def test_the_clock_tells_the_bank_an_outage_and_a_time_out_to_the_millisecond():
    table = seated("videtwolle", deck=DECK, turn_ms=1000, bank_ms=2000)
    table.wait(200).outage(5000).wait(1300).play(0, Ready()).wait(3040).time_out()
    assert told(table, "clock") == [
        "The service was out of reach for 5 s, from 2027-01-15 08:00:00.200Z to 2027-01-15 08:00:05.200Z, "
        "so Ann's deadline moves to 2027-01-15 08:00:08.000Z.",
        "Ann takes 1.5 s, drawing 500 ms from the bank, which has 1.5 s left.",
        "Bob runs out of time: the deadline was 2027-01-15 08:00:09.500Z, "
        "and the time-out came at 2027-01-15 08:00:09.540Z, 40 ms later.",
    ]


def test_money_is_followed_through_a_rollover_to_its_refund():
    table = seated("videtwolle", deck="RP1 RP2 RP3 GP1 GP2 RF1 RF2 RF3 GF1 GF2")
    table.play(0, Ready()).play(1, Ready()).settle()
    table.play(1, c.Leave()).play(0, c.TopUp(5), c.Close())
    assert told(table, "money") == [
        "Ann pays 10 ISK into Escrow, which now holds 10 ISK.",
        "Bob pays 10 ISK into Escrow, which now holds 20 ISK.",
        "The Escrow of 20 ISK rolls over to the next game.",
        "Ann tops up by 5 ISK, for a stack of 995 ISK.",
        "10 ISK of Escrow goes back to Ann's stack.",
        "10 ISK of Escrow goes back to Bob's wallet.",
    ]


def test_a_games_start_says_whose_entropy_came_after_the_commitment():
    table = seated("videtwolle", [1000], seats=2).sit("bob", commitment=commitment("dice"))
    table.play("bob", c.RevealEntropy("dice"))
    assert "Its seed was committed to at record 2, and Bob added entropy after that." in told(
        table, "fairness", lambda event: known_at(None, event)
    )


@pytest.mark.parametrize(
    ("deck", "explanation"),
    [
        (
            "WP1 WP2 WP3 RP5 GP5  WP4 WF1 WF3 RP3 GP2",
            "In the Encounter, Bob is the Dominate and Ann the Challenger: in white it is 8 to 6. "
            "In the Conflict, Bob's green falls to Ann's red: 2 to 5.",
        ),
        (
            "WP1 WP2 RF1 RR4 GP4  WP3 WP4 RP2 GF1 GF4",
            "In the Encounter, Bob is the Dominate and Ann the Challenger: in white it is 7 to 3. "
            "In the Conflict, Bob's green holds off Ann's red: 5 each, and 2 to 1 in Factions.",
        ),
        ("RP5 RP4 RF5 RF4 RR5  WR1 RP1 RF1 RR1 RR2", "Only Bob holds white, and wins with no Conflict."),
        (
            "WP1 WP4 GP5 GP4 GP3  WP2 WP3 RP1 RP2 RP3",
            "In the Encounter, Ann and Bob tie in white, 5 each, and level in every suit, "
            "so there is no Dominate.",
        ),
    ],
)
def test_a_videtwolle_showdown_is_explained(deck, explanation):
    table = seated("videtwolle", deck=deck).play(0, Ready()).play(1, Ready())
    assert " ".join(told(table, "result")[2:-1]) == explanation


def test_a_vidrasso_round_is_explained_down_to_whose_card_was_set_aside():
    assert told(deals.lopsided_round(set_aside="gift"), "result")[-3:] == [
        "Bob takes the trick for 18 points, making 18 this round: 9s beats 9d, "
        "as both are of the trump rank, and the second wins.",
        "Ann scores 161 points in round 1: 152 in tricks and 9 for the 9h that Bob set aside, "
        "for a total of 161 towards 300.",
        "Bob scores 19 points in round 1: 18 in tricks and 1 for the Ac that Ann set aside, "
        "for a total of 19 towards 300.",
    ]


def test_face_down_strawmen_are_hidden_even_from_their_owner():
    told_to_ann = told(deals.dealt(), "deal", lambda event: known_at(0, event))
    assert told_to_ann[0] == "Ann's strawmen are 3d 4d 5d Ah 2s, on top of five face-down cards."


def test_a_vswp_showdown_gives_each_scores_cards_combo_and_arithmetic():
    table = hands.check_to(hands.dealt("9d Ks", "Tc 8h", ante=10), "pants")
    assert told(table, "result") == [
        "Ann shows 9d Ks and scores 264 points from 2c 2d 9d 9c Ks, with Two Pair in 2c 2d 9d 9c: "
        "(2 + 2 + 9 + 9) x 3 x 4 = 264.",
        "Bob shows Tc 8h and scores 106 points from 4h 7s 8h 9c Tc, with Small Straight in 7s 8h 9c Tc: "
        "(7 + 8 + 9 + 10) x 3 + 4 = 106.",
        "Ann wins the pot of 20 chips, with the best score.",
    ]


def test_a_rubber_chicken_and_being_backended_are_called_by_name():
    table = hands.in_turn(hands.dealt("9d Ks", "Tc 8h", chips=400), Bet(200), Call(), Bet(200), Call())
    assert told(table, "move")[2:] == [
        "Ann bets 200 chips, the last round's base bet again: a Rubber Chicken, and is Backended (all in).",
        "Bob calls for 200 chips, and is Backended (all in).",
    ]


def test_a_gargle_at_helmets_off_and_a_misspoken_multiplier_are_explained():
    table = hands.in_turn(hands.dealt("9d Ks", "Tc 8h", min_bet=10), Bet(10))
    moves = told(hands.multiplied(table, "spin beta trimp twist flip gargle"), "move")
    assert moves[1] == "Bob multiplies to Spin, 2 times the base bet of 10, putting in 20 chips."
    assert (
        moves[-1] == "The Gargle puts Bob all in for 9,840 chips, and lets them score with only one Pit card."
    )
    table = hands.in_turn(hands.dealt("9d Ks", "Tc 8h", min_bet=10), Bet(10), Declare("splash"))
    assert told(table, "move")[-1] == "Bob calls a Bet Multiplier that isn't on offer, and so folds."


def test_a_drink_and_the_tuesday_rule_are_part_of_the_score():
    table = (
        hands.in_turn(hands.dealt("9d Ks", "Tc 8h", turn_ms=None), Fold()).play(0, Drink("whiskey")).deal()
    )
    table.now = int(datetime.fromisoformat("2027-01-19T19:40Z").timestamp() * 1000)
    results = told(hands.check_to(table, "pants"), "result")
    assert results[0] == "It is Tuesday evening, so drinks count the other way round."
    assert results[1].endswith(" Drink: -15 for whiskey.")
