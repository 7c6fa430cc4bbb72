"""Each game's look says why a result is what it is, and tells of an option when it matters.

The positions come from the engine's test driver, so they can have any cards.
"""

import msgspec
import pytest

from engine.testing import seated
from engine.videtwolle.messages import Ready
from engine.videtwolle.showdown import Reason
from engine.vidrasso.messages import ChooseRank, ChooseSuit
from engine.vswp.messages import Bet, Call
from tests.engine.vidrasso import deals
from tests.engine.vswp import hands

DRAWN = """async ([part, view]) => {
  const { h } = await import("/static/js/ui/dom.js");
  const { lookOf } = await import("/static/js/games/looks.js");
  const scene = { view, hands: new Map(), legal: view.you?.legal ?? [] };
  const drawn = h("div", {}, lookOf(view.game)[part](scene));
  for (const block of drawn.querySelectorAll("p, th, td, .contenders")) block.before(" ");
  return drawn.textContent.replace(/\\s+/g, " ").trim();
}"""


@pytest.fixture
def words(visit):
    """Returns a function that gives the text of one part of a look, at a test driver's table."""
    visitor = visit()
    visitor.sees("Videtwolle")

    def words(part, table, seat=None):
        view = table.view(seat)
        return visitor.page.evaluate(DRAWN, [part, msgspec.json.decode(msgspec.json.encode(view))])

    return words


SHOWDOWNS = [
    (Reason.NO_WHITE, "RP1 RP2 RP3 GP1 GP2  RF1 RF2 RF3 GF1 GF2", "nobody holds any, so nobody wins."),
    (
        Reason.ONLY_WHITE,
        "RP5 RP4 RF5 RF4 RR5  WR1 RP1 RF1 RR1 RR2",
        "only Bob holds white, so the Dominate wins unchallenged.",
    ),
    (
        Reason.DOMINATE_TIED,
        "WP1 WP4 GP5 GP4 GP3  WP2 WP3 RP1 RP2 RP3",
        "There is no Dominate, so nobody wins.",
    ),
    (
        Reason.CHALLENGER_TIED,
        "WP1 WP4 GP5 GP4 GP3  WP2 WP3 RP1 RP2 RP3  WF5 WF4 RF1 RF2 RF3",
        "Cat is best, with white 9, and is the Dominate. Second place is tied. "
        "There is no Challenger, so the Dominate wins.",
    ),
    (
        Reason.CHALLENGER_PREVAILED,
        "WP1 WP2 WP3 RP5 GP5  WP4 WF1 WF3 RP3 GP2",
        "Ann is next, with white 6, and is the Challenger. "
        "Conflict: the Challenger's red 5 beats the Dominate's green 2, so the Challenger wins.",
    ),
    (
        Reason.DOMINATE_DEFENDED,
        "WP1 WP2 RF1 RR4 GP4  WP3 WP4 RP2 GF1 GF4",
        "the Dominate's green 5 beats the Challenger's red 5 on the tie-break, so the Dominate wins. "
        "Level totals go by Pilots, then Factions, then Resources. "
        "Green against red: 5 each, and 2 to 1 in Factions.",
    ),
    (
        Reason.CONFLICT_TIED,
        "WP5 WP4 RP1 RP2 RP3  WP1 GP1 GP2 GP3 GP4",
        "the Dominate's green 0 ties with the Challenger's red 0, so nobody wins.",
    ),
]


def test_every_videtwolle_showdown_gives_its_rule_and_the_side_that_won(words):
    assert {reason for reason, _, _ in SHOWDOWNS} == set(Reason)
    for reason, deck, sentence in SHOWDOWNS:
        seats = len(deck.split()) // 5
        table = seated("videtwolle", [1000] * seats, deck=deck)
        for seat in range(seats):
            table.play(seat, Ready())
        assert table.view().last_result.reason == reason
        assert sentence in words("explanation", table)


def test_vidrassos_score_is_the_sum_of_the_rows_above_it(words):
    table = deals.lopsided_round(set_aside="gift")
    assert words("explanation", table) == (
        "Round 1 Ann Bob Tricks 152 18 Gift received 9♥\ufe0e +9 A♣\ufe0e +1 Score 161 19 "
        "Nobody has reached the target of 300 yet."
    )
    table.deal()
    while to_act := table.view().to_act:
        table.play(to_act[0], table.legal(to_act[0])[0])
    ann, bob = table.view().state.scoring.values()
    sheet = words("explanation", table)
    assert f"Earlier rounds 161 19 Tricks +{ann.from_tricks} +{bob.from_tricks} Gift received" in sheet
    assert f"+{bob.from_set_aside} Score {ann.score} {bob.score}" in sheet


def test_a_side_pot_says_who_was_in_it(words):
    table = hands.with_chips(hands.dealt("9d 9h", "Kd Ks", "Th 8d"), 30, 500, 500)
    hands.in_turn(table, Bet(100), Call(), Call())
    assert "Side pot 1 140 (you aren't in it)" in words("centre", table, 0)
    assert "in it" not in words("centre", table, 1)
    assert words("explanation", hands.check_to(table, "pants")).startswith(
        "Pot: 90 to Ann. Side pot 1: 140 to Bob. In it: Bob and Cat."
    )


def test_options_are_told_when_they_matter(words):
    def prompt(table):
        return words("prompt", table, table.view().to_act[0])

    for option, sentence in ("own", "You score it."), ("gift", "Your opponent scores it."):
        table = seated("vidrasso", options={"set_aside": option})
        for choice in ChooseSuit("h"), ChooseRank(7):
            table.play(table.view().to_act[0], choice)
        assert prompt(table).endswith(sentence)
    assert "were drawn by lot" in prompt(seated("vidrasso", options={"trump_choice": "random"}))
    assert "You didn't deal" in prompt(seated("vidrasso", options={"trump_choice": "trailer"}))

    assert prompt(seated("videtwolle", options={"build_cap": 2})).endswith("The Build Cap allows 2 more.")

    options = {"ante": 25, "min_bet": 50, "max_hands": 12, "jokers": True, "rainy": True, "add_ons": ["clue"]}
    table = seated("vswp", options=options)
    assert prompt(table).endswith("from 50.")
    told = "Hand 1 of 12 · Ante 25 · Jokers are in · Add-on cards are in · Rain: betting goes to the right"
    assert told in words("centre", table)
