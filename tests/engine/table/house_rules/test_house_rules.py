"""Making rules, the Dealer, and outside objects."""

from random import Random

import pytest

from engine.messages import OPERATOR, SERVICE, Lane
from engine.names import player_id
from engine.table.commands import CheckClocks, Leave, Pause, Resume, Sit, Start
from engine.table.hosting import bots
from engine.table.house_rules.commands import (
    Dispute,
    NameDealer,
    ProposeRules,
    Rule,
    WithdrawDispute,
    WithdrawProposal,
)
from engine.testing import seated
from engine.vswp import messages as m
from engine.vswp.add_ons import PRESETS
from engine.vswp.messages import Drink, Fold, OfferObject, Vote
from tests.engine.vswp.hands import in_turn, public

DEALER = player_id("Dee")
JOKERS = ProposeRules({"jokers": True})


def between_games(players=2, dealer=False, **choices):
    table = seated("vswp", [1000] * players, max_hands=1, **choices)
    in_turn(table, *[Fold()] * (players - 1)).settle()
    return table.play(0, *[NameDealer("Dee")] * dealer)


def between_hands(players=3, dealer=False):
    table = in_turn(seated("vswp", [1000] * players), *[Fold()] * (players - 1))
    return table.play(0, *[NameDealer("Dee")] * dealer)


def proposal(table):
    return table.view().rule_book.proposals[-1].id


def question(table):
    return table.view().rule_book.questions[-1].id


def has_jokers(table):
    return "Xr" in table.state.dealt.state.deck


def test_a_proposal_holds_the_start_back_once_and_then_is_the_rule():
    table = between_games().play(0, JOKERS)
    held_until = table.now + 30_000
    table.wait(1000).play(1, ProposeRules({"add_ons": ["clue"]}))
    assert (table.view().next_deal_at, table.view().options["jokers"]) == (held_until, False)
    assert has_jokers(table.deal())
    assert (table.view().options["add_ons"], table.view().rule_book.proposals) == (["clue"], ())
    assert table.refusal(0, ProposeRules({"rainy": True})) == "rules_locked"


def test_a_proposal_too_late_to_be_disputed_waits_a_game():
    table = between_games().play(0, ProposeRules({"rainy": True})).wait(29_999).play(0, JOKERS)
    assert not has_jokers(table.deal())
    assert has_jokers(in_turn(table, Fold()).deal())


def test_a_proposal_before_the_first_game_holds_that_back_too():
    table = seated("vswp", [1000], seats=2).play(0, JOKERS).sit("bob")
    assert (table.view().status, table.refusal(0, Start())) == ("waiting", "already_started")
    assert has_jokers(table.deal())


def test_a_disputed_proposal_is_inactive_until_the_dispute_is_withdrawn():
    table = between_games().play(0, JOKERS)
    assert table.refusal(0, Dispute(proposal(table))) == "own_proposal"
    assert not has_jokers(table.play(1, Dispute(proposal(table))).deal())
    in_turn(table, Fold()).play(1, WithdrawDispute(proposal(table)))
    assert has_jokers(table.deal())


def test_only_its_proposer_withdraws_a_proposal_and_a_leaver_takes_theirs_along():
    table = between_games(3).play(0, JOKERS).play(2, ProposeRules({"rainy": True}))
    assert table.refusal(1, WithdrawProposal(proposal(table))) == "not_your_proposal"
    table.play(2, WithdrawProposal(proposal(table))).play(0, Leave())
    assert (table.view().rule_book.proposals, table.view().next_deal_at) == ((), table.now + 5000)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"ante": 6}, "contradictory_rules"),
        ({"ante": 5}, "no_change"),
        ({}, "no_change"),
        ({"add_ons": [[{"name": "kc", "rank": 1}]]}, "invalid_request"),
        ({"chips": 0}, "invalid_request"),
        ({"blinds": 1}, "invalid_request"),
        ({"stake": 5000}, "unplayable_rules"),
    ],
)
def test_a_proposal_is_refused_with_its_reason(options, code):
    assert between_games().play(0, ProposeRules({"ante": 5})).refusal(1, ProposeRules(options)) == code


def test_a_game_with_no_rule_book_takes_no_proposals():
    table = seated("videtwolle", [1000], seats=2)
    assert (table.refusal(0, ProposeRules({"build_cap": 1})), table.view().rule_book) == ("fixed_rules", None)


def test_the_dealer_holds_no_seat_and_sees_no_secrets():
    table = seated("vswp", [1000, 1000], seats=3)
    assert (table.refusal(1, NameDealer("Dee")), table.refusal(0, NameDealer(None))) == (
        "not_host",
        "no_change",
    )
    table.play(0, NameDealer("dee"), Start())
    assert (table.refusal(DEALER, Sit(100)), table.view(DEALER).you) == ("dealer_seated", None)


@pytest.mark.parametrize("stands", [True, False])
def test_the_dealer_has_the_last_word_on_a_dispute(stands):
    table = between_games(dealer=True).play(0, JOKERS)
    id = proposal(table)
    table.play(1, Dispute(id))
    assert (table.view().next_deal_at, table.refusal(0, Rule(question(table), True))) == (None, "not_dealer")
    table.play(DEALER, Rule(question(table), stands))
    assert table.refusal(1, Dispute(id)) == ("already_ruled" if stands else "no_such_proposal")
    assert has_jokers(table.deal()) is stands


def test_a_dealer_who_steps_down_leaves_open_questions_to_their_defaults():
    table = between_games(dealer=True).play(0, JOKERS)
    table.play(1, Dispute(proposal(table))).play(DEALER, NameDealer(None))
    assert (table.state.book.dealer, table.state.book.questions) == (None, ())
    assert table.refusal(DEALER, NameDealer(None)) == "not_host"
    assert not has_jokers(table.deal())


def test_a_dealer_who_steps_down_holds_up_no_game():
    table = between_hands(dealer=True).play(0, OfferObject("a goat"))
    table.play(1, Vote(True, 30)).play(2, Vote(True, 50)).play(DEALER, NameDealer(None))
    assert public(table).from_objects == 40
    assert table.deal().view().to_act


def test_a_silent_dealer_is_replaced_by_the_default_but_not_for_an_outage_or_a_pause():
    table = between_games(dealer=True).play(0, JOKERS)
    asked_at, id = table.now, question(table.play(1, Dispute(proposal(table))))
    table.outage(40_000).run(Lane.CLOCK)
    table.play(OPERATOR, Pause()).wait(50_000).play(OPERATOR, Resume()).run(Lane.CLOCK)
    assert (table.now - asked_at, table.log[-1].by_default) == (120_000, True)
    assert table.refusal(DEALER, Rule(id, True)) == "no_such_question"
    assert not has_jokers(table.deal())


def test_an_outage_during_a_pause_is_given_back_to_the_dealer_once():
    table = between_games(dealer=True).play(0, JOKERS)
    left_ms = table.play(1, Dispute(proposal(table))).state.book.questions[0].deadline - table.now
    table.play(OPERATOR, Pause()).outage(9000).attempt(SERVICE, CheckClocks())
    assert table.play(OPERATOR, Resume()).state.book.questions[0].deadline == table.now + left_ms


@pytest.mark.parametrize(
    ("ordered", "ruling", "counts_as"), [("whiskey", 0, "froofy"), ("froofy", 1, "whiskey")]
)
def test_the_dealer_says_which_drink_counts_as_whiskey(ordered, ruling, counts_as):
    table = between_hands(dealer=True).play(1, Drink(ordered, name="mead"))
    assert table.refusal(1, Drink("none")) == "ruling_pending"
    table.play(DEALER, Rule(question(table), ruling))
    assert public(table.deal()).drinks[1].kind == counts_as


def test_an_object_that_half_agree_to_joins_the_chips_at_the_average_rounded_down_and_no_isk_moves():
    table = between_hands().play(0, OfferObject("a drinking horn"))
    stacks = table.stacks
    assert (table.view().to_act, table.view().next_deal_at) == ([1, 2], None)
    table.play(1, Vote(True, 100)).play(2, Vote(False, 51))
    assert (public(table).chips[0], public(table).from_objects) == (10_075, 75)
    assert (table.stacks, table.view().escrow) == (stacks, 300)
    assert table.refusal(0, OfferObject("a second horn")) == "already_offered"
    assert table.deal().refusal(1, OfferObject("a boot")) == "hand_in_play"


def test_an_object_that_most_refuse_or_ignore_stays_outside():
    table = (
        between_hands(4)
        .play(0, OfferObject("a boot"))
        .play(
            1,
            Vote(True, 5),
        )
        .play(2, Vote(False, 0))
    )
    assert table.time_out().events(m.ObjectDeclined) == [m.ObjectDeclined(0, "a boot")]
    assert sum(public(table.deal()).chips.values()) == 40_000


@pytest.mark.parametrize("value", [900, None])
def test_the_dealer_is_shown_the_average_and_sets_the_value(value):
    table = (
        between_hands(dealer=True)
        .play(0, OfferObject("a goat"))
        .play(1, Vote(True, 30))
        .play(2, Vote(True, 50))
    )
    assert (table.view().rule_book.questions[0].query.default, table.view().next_deal_at) == (40, None)
    assert table.refusal(DEALER, Rule(question(table), 10_001)) == "answer_too_large"
    table.play(DEALER, Rule(question(table), value)) if value else table.run(Lane.CLOCK)
    assert public(table.deal()).chips[0] == 10_000 + (value or 40)


def test_an_offer_lapses_when_its_owner_leaves():
    table = between_hands().play(0, OfferObject("a goat")).play(0, Leave())
    assert (public(table).offer, table.view().to_act, public(table.deal()).hand_number) == (None, [], 2)


@pytest.mark.parametrize("level", ["random", "strong"])
def test_with_everything_on_bots_play_on_and_every_chip_is_accounted_for(level):
    dice, options = Random(1), {"add_ons": list(PRESETS), "cricket": True, "jokers": True}
    table = seated("vswp", [1000] * 4, max_hands=6, ante=10, **options)
    while table.state.status == "playing":
        state = public(table)
        if table.view().to_act:
            sight = bots.sight(table.state, table.view().to_act[0])
            table.play(sight.seat, bots.bot_for(table.state.rules, level)(sight, dice))
        elif table.attempt(state.players[0], OfferObject("a herring")):
            table.deal()
        state = public(table)
        assert sum(state.chips.values()) + state.pot + state.forfeited == 40_000 + state.from_objects
    assert table.events(m.HandEnded)
