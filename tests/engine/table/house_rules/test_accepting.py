"""Accepting a proposal, and what the view says will become of one."""

import pytest

from engine.table import commands as c
from engine.table import events as e
from engine.table.house_rules.commands import AcceptProposal, Dispute, ProposeRules, WithdrawDispute
from engine.table.settings import DAY_MS
from engine.table.words import story
from engine.testing import Driver, seated
from engine.vswp.messages import Fold
from tests.engine.rules import under_rules
from tests.engine.vswp.hands import in_turn
from tests.services.audit.exports import Stream

WEEK_MS = 7 * DAY_MS
JOKERS = ProposeRules({"jokers": True})


def between_games(players=3, **choices):
    table = seated("vswp", [1000] * players, lots=(), max_hands=1, turn_ms=WEEK_MS, **choices)
    in_turn(table, *[Fold()] * (players - 1)).settle()
    return table


def latest(table):
    return table.state.book.proposals[-1].id


def accept(table, *seats):
    for seat in seats:
        table.play(seat, AcceptProposal(latest(table)))
    return table


def is_held(table):
    return table.view().next_deal_at > table.now + 5000


def awaited(table):
    return [
        one.player for one in table.state.seats.values() if table.state.agreement_awaited_from(one.player)
    ]


def outlook(table):
    return [(one.adopted_in, one.lapses) for one in table.view().proposal_outlook]


def test_the_hold_ends_once_everyone_else_has_accepted():
    table = accept(between_games().play(0, JOKERS), 1)
    assert (is_held(table), awaited(table)) == (True, ["cat"])
    assert table.state.agreement_awaited_from("cat") == "proposal"
    assert (is_held(accept(table, 2)), awaited(table)) == (False, [])
    assert table.deal().view().options["jokers"]
    assert Stream(table.play("operator", c.Void())).export().verdict().ok


def test_each_open_proposal_needs_its_own_answers():
    table = accept(between_games(2).play(0, JOKERS), 1).play(1, ProposeRules({"ante": 5}))
    assert (is_held(table), awaited(table)) == (True, ["ann"])
    assert not is_held(accept(table, 0))


def test_the_first_game_starts_as_soon_as_its_proposal_is_accepted():
    table = seated("vswp", [1000], seats=2, turn_ms=WEEK_MS).play(0, JOKERS).sit("bob")
    assert is_held(table)
    assert accept(table, 1).run_due().view().status == "playing"


def test_nobody_waits_for_a_bot():
    table = seated("vswp", [1000], seats=2).play(0, JOKERS, c.AddBot())
    assert (table.view().status, table.view().options["jokers"]) == ("playing", True)


def test_a_player_who_sits_out_is_waited_for_only_once_they_sit_in():
    table = accept(between_games().play(2, c.SitOut()).play(0, JOKERS), 1)
    assert (is_held(table), table.view().proposal_outlook[0].may_accept) == (False, [2])
    assert is_held(table.play(2, c.SitIn()))


def test_a_leaver_is_not_waited_for_and_a_newcomer_inherits_no_acceptance():
    table = accept(between_games().play(0, JOKERS), 1)
    assert not is_held(table.play(2, c.Leave()))
    table.play(1, c.Leave()).sit("dan", seat=1)
    assert (is_held(table), awaited(table)) == (True, ["dan"])


def test_a_dispute_undoes_an_acceptance_and_accepting_withdraws_a_dispute():
    table = accept(between_games().play(0, JOKERS), 1)
    [disputed] = table.play(1, Dispute(latest(table))).state.book.proposals
    assert (disputed.accepted_by, is_held(table), awaited(table)) == ((), False, [])
    [accepted] = accept(table, 1).state.book.proposals
    assert (accepted.disputed_by, is_held(table), awaited(table)) == ((), True, ["cat"])


def test_a_late_proposal_counts_from_the_next_game_if_everyone_accepts_it():
    table = between_games(2).play(0, ProposeRules({"ante": 5})).wait(WEEK_MS - 1).play(0, JOKERS)
    assert outlook(table) == [(2, False), (3, False)]
    assert outlook(accept(table, 1)) == [(2, False), (2, False)]
    assert table.deal().view().options["jokers"]


def test_an_acceptance_is_refused_with_its_reason():
    table = accept(between_games().play(0, JOKERS), 1)
    refusals = [table.refusal(who, AcceptProposal(latest(table))) for who in ("ann", "bob", "dan")]
    assert refusals == ["own_proposal", "no_change", "not_seated"]
    assert table.refusal("cat", AcceptProposal(1)) == "no_such_proposal"


@under_rules(2)
def test_a_table_under_older_rules_takes_no_acceptance_and_keeps_its_whole_hold():
    table = between_games(2).play(0, JOKERS)
    assert table.refusal(1, AcceptProposal(latest(table))) == "older_rules"
    assert (table.view().proposal_outlook[0].may_accept, awaited(table)) == ((), [])
    assert is_held(table.play(1, Dispute(latest(table))))


def test_the_view_says_which_of_two_clashing_proposals_will_lapse():
    table = between_games(2).play(0, ProposeRules({"ante": 5}))
    first = latest(table)
    table.play(1, Dispute(first), ProposeRules({"ante": 9}))
    assert outlook(table) == [(None, False), (2, False)]
    assert outlook(table.play(1, WithdrawDispute(first))) == [(2, False), (None, True)]
    assert table.deal().events(e.house_rules.ProposalLapsed)


def test_no_game_is_promised_to_a_proposal_that_the_table_closes_before():
    table = between_games(2, games=2).play(0, ProposeRules({"ante": 5})).wait(WEEK_MS - 1).play(0, JOKERS)
    assert outlook(table) == [(2, False), (None, False)]
    assert outlook(table.deal()) == [(None, False)]


@pytest.mark.parametrize("version", [1, 3])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"add_ons": ["clue"]}, "Add-on decks: drop Uno"),
        ({"add_ons": []}, "Add-on decks: drop Uno, Clue"),
        ({"add_ons": ["uno", "clue", "one_ring"]}, "Add-on decks: add One Ring"),
        ({"ante": 1500}, "Ante: from 10 to 1,500"),
        ({"jokers": True}, "Jokers: turn on"),
    ],
)
def test_a_proposal_is_worded_as_the_change_that_it_makes(version, options, words):
    with under_rules(version):
        table = Driver("vswp", add_ons=["uno", "clue"], ante=10).sit("ann")
    before = table.state
    assert table.play("ann", ProposeRules(options)).view().proposal_outlook[0].change == words
    assert story.tell(before, table.log[-1])[0].text == f"Ann proposes, from game 1: {words}."
