"""Each effect of the add-on decks, and the Knave of Clubs."""

import dataclasses

import msgspec
import pytest

from engine import vswp
from engine.messages import Malformed
from engine.table.words.story import known_at
from engine.testing import Driver
from engine.testing.conformance import LAWS, check
from engine.vswp import messages as m
from engine.vswp import weather
from engine.vswp.add_ons import PRESETS
from engine.vswp.messages import Bet, Bowl, Call, Fold, TakeGuard
from engine.vswp.options import Options, general_deck
from tests.engine.vswp.hands import check_to, in_turn, multiplied, offered, public

RING = "The One Ring"
ALL = list(PRESETS)


def cards(text):
    return [card.strip() for card in text.split(",")]


def dealt(*pits, board, bottom=None, **options):
    """Cards are parted by commas, since those of add-on decks have names. `bottom` lies on the Ring."""
    table = Driver("vswp", seats=len(pits), **{"add_ons": ALL, **options}).fix_lots(0, 0)
    top = [
        card for seat in weather.rotation(0, range(len(pits)), False).dealing for card in cards(pits[seat])
    ]
    top += cards(board)
    deck = general_deck(msgspec.convert(table.state.settings.options, Options))
    table.stack_deck([*top, *(card for card in deck if card not in (*top, bottom))])
    for player in ("ann", "bob", "cat")[: len(pits)]:
        table.sit(player)
    return table


def scores(table):
    return [hand.score for hand in public(check_to(table, "pants")).showdown.hands]


def test_the_presets_have_the_cards_that_the_manual_says():
    assert {name: len(deck) for name, deck in PRESETS.items()} == {
        "uno": 44, "clue": 6, "happy_families": 16, "elder_dragons": 5, "one_ring": 1,
    }  # fmt: skip


def test_an_uno_nine_makes_five_of_a_kind_and_a_colour_makes_a_flush():
    five, flush = scores(dealt("9c, Red 9", "Red 1, Red 3", board="9d, 9h, 9s, Red 5, Red 7, Red 8"))
    assert (five.combo, five.points, flush.combo, flush.points) == ("five_of_a_kind", 22_500, "flush", 600)


def test_a_family_multiplies_and_counts_toward_spin_flip_and_spin_flush():
    table = dealt("Tc, Td", "Baker Husband, Smith Son", board="Baker Wife, Kc, Weaver Daughter, 2c, 3d, 5h")
    assert [(s.combo, s.points) for s in scores(table)] == [("spin_flip", 400 * 9), ("spin_flush", 5 * 192)]


def test_a_special_is_worth_its_value_but_joins_no_pair_and_a_joker_makes_it_1():
    table = dealt("Suspect Plum, 6c", "Ash Dragon, Xr", board="2c, 3d, 4h, 9s, Td, 8h", jokers=True)
    assert [s.arithmetic for s in scores(table)] == ["6 + 8 + 9 + 10 + 6 = 39", "8 + 9 + 10 + 1 + 1 = 29"]


@pytest.mark.parametrize(
    ("board", "points"),
    [
        ("Blue 0, 2c, 4d, 7h, 9s, Td", 26 + 12),  # as the Knuckle it does nothing
        ("2c, Blue 0, 4d, 7h, 9s, Td", 26),
        (f"Td, 2c, 4d, 7h, 9s, {RING}", 26 + 36),
        (f"Td, Blue 0, 4d, 7h, 9s, {RING}", 26),
    ],
)
def test_blue_in_the_flaps_makes_clue_worthless_and_the_ring_as_pants_triples_it(board, points):
    assert (
        scores(dealt("Suspect Plum, Suspect Green", "3c, 3d", board=board, bottom="Red 0"))[0].points
        == points
    )


def test_with_an_elder_dragon_out_nothing_follows_jealous_lover():
    table = check_to(dealt("2c, 3c", "4d, 5d", board="Ash Dragon, 6h, 7h, 8h, 9h, Th"), "knuckle")
    assert offered(multiplied(in_turn(table, Bet(10)), "spin beta alphonse jealous_lover")) == []


def test_a_wife_among_the_community_cards_opens_meat_pie():
    table = check_to(dealt("2c, 3c", "4d, 5d", board="Smith Wife, 6h, 7h, 8h, 9h, Th"), "knuckle")
    multiplied(in_turn(table, Bet(10)), "spin alpha double_indemnity accidental_death")
    assert offered(table) == ["meat_pie"]


@pytest.mark.parametrize(("pants", "combo"), [("Kd", "flush"), ("Wild A", None)])
def test_add_on_cards_allow_a_gargle_at_the_flaps_and_a_wild_as_pants_cancels_its_privilege(pants, combo):
    table = dealt("2c, 3d", "Red 1, 9s", board=f"Red 3, Red 5, Red 7, Red 8, 4s, {pants}")
    multiplied(
        in_turn(check_to(table, "flaps"), Bet(10), m.Multiply("spin"), m.Multiply("alpha")),
        "splish splash flip gargle",
    )
    assert (public(table).gargled, scores(table)[1].combo) == (1, combo)


def test_a_ring_in_the_pit_scores_as_its_hidden_card_and_loses_the_showdown():
    table = dealt(f"{RING}, 9c", "2c, 4d", board="9d, 9h, 3s, 5c, 7d, Kc", bottom="9s", ante=10)
    assert table.view(0).you.insight.bears_the_ring
    ringed, poor = scores(table)
    assert (public(table).showdown.on_the_ring, ringed.combo) == ("9s", "four_of_a_kind")
    assert (ringed.points > poor.points, public(table).chips) == (True, {0: 9990, 1: 10_010})


def test_a_ring_bearer_can_still_win_by_a_fold_and_nothing_gives_the_ring_away():
    def seen_by_bob(pit):
        table = in_turn(
            dealt(pit, "2c, 4d", board="9d, 9h, 3s, 5c, 7d, Kc", ante=10), Bet(10), Call(), Bet(10)
        )
        during = table.view(1)
        return during, in_turn(table, Fold()).view(1), [known_at(1, event) for event in table.log]

    assert seen_by_bob(f"{RING}, 9c") == seen_by_bob("Ad, 9c")
    assert seen_by_bob(f"{RING}, 9c")[1].state.chips == {0: 10_020, 1: 9980}


@pytest.mark.parametrize(
    ("board", "combo"),
    [(f"9d, {RING}, 3s, 5c, 7d, 2h", "three_of_a_kind"), (f"9d, 2h, 3s, 5c, 7d, {RING}", "four_of_a_kind")],
)
def test_the_best_five_leave_a_community_ring_out_unless_it_is_the_pants_card(board, combo):
    table = dealt("9c, 9h", "2c, 4d", board=board, bottom="9s", ante=10)
    assert (scores(table)[0].combo, public(table).chips[0]) == (combo, 10_010)


@pytest.mark.parametrize(
    ("add_ons", "cause"),
    [
        (["uno", "uno"], 'two cards named "Red 0"'),
        ([[{"name": "10 H", "rank": 3}]], '"10 H" would redefine a regular card'),
        (["one_ring", [{"name": "Other", "special": 0, "traits": ["one_ring"]}]], "only one Ring"),
        ([[{"name": "Both", "rank": 1, "special": 1}]], '"Both" must have exactly one'),
        ([[{"name": f"{deck}{n}", "rank": 1} for n in range(70)] for deck in "AB"], "120 cards in all"),
        (["tarot"], "tarot"),
    ],
)
def test_decks_that_cannot_be_played_are_refused_with_the_cause(add_ons, cause):
    with pytest.raises(Malformed, match=cause):
        Driver("vswp", add_ons=add_ons)


def at_the_crease(**options):
    return check_to(dealt("8c, Ts", "8d, Th", board="Jc, 2d, 4h, 5s, 3c, 2h", ante=10, **options), "knuckle")


def test_there_is_no_cricket_without_the_option_or_the_knave():
    assert at_the_crease().refusal(0, Bowl()) == "no_cricket"
    assert (
        dealt("8c, Ts", "8d, Th", board="Jc, 2d, 4h, 5s, 3c, 2h", cricket=True).refusal(0, Bowl())
        == "no_cricket"
    )


@pytest.mark.parametrize(
    ("guard", "lot", "delivery", "bonus"),
    [
        (False, 0, "wicket", 1),
        (False, 1, "miss", 0),
        (True, 2, "deflected", 0),
        (True, 3, "leg_before_wicket", 1),
    ],
)
def test_a_wicket_or_leg_before_wicket_adds_a_point_for_the_hand(guard, lot, delivery, bonus):
    table = at_the_crease(cricket=True).play(1, *[TakeGuard()] * guard).fix_lots(lot).play(0, Bowl())
    assert (table.log[-2].among, table.log[-1].delivery) == (4 if guard else 2, delivery)
    assert table.refusal(0, Bowl()) == "already_bowled"
    assert [score.bonus for score in scores(table)] == [bonus, 0]


class EverythingOn(Options, frozen=True):
    cricket: bool = True
    add_ons: Options.__annotations__["add_ons"] = tuple(PRESETS)


WITH_EVERYTHING = dataclasses.replace(vswp.GAME, id="vswp_with_everything", options=EverythingOn)


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize("law", LAWS, ids=lambda law: law.__name__)
def test_with_every_add_on_the_game_obeys(law):
    check(WITH_EVERYTHING, law)
