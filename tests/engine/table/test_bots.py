import dataclasses
from random import Random

import pytest

from engine.messages import Lane
from engine.table import commands as c
from engine.table import events as e
from engine.table import evolve, scheduling
from engine.table.hosting import bots
from engine.table.seats.seating import MOST_FOR_A_BOT
from engine.table.settings import DAY_MS
from engine.testing import START, Driver, registered
from engine.videtwolle import GAME
from engine.videtwolle.messages import Build, Ready
from engine.vswp.messages import AgreeToEnd


def against_a_bot(game="videtwolle", level="strong", **choices):
    """Ann is at seat 0, and the bot at seat 1 leads."""
    return Driver(game, seats=2, **choices).fix_lots(1).sit("ann").play("ann", c.AddBot(level))


def test_bots_take_the_first_free_seats_under_names_of_their_own():
    table = (
        Driver("videtwolle", seats=5).sit("magpie bot", seat=1).play("ann", c.AddBot("random"), c.AddBot())
    )
    assert [(seat.name, seat.bot, seat.stack) for seat in table.view().seats] == [
        ("Heron bot", "random", 1000),
        ("Magpie Bot", None, 1000),
        ("Puffin bot", "strong", 1000),
    ]


@pytest.mark.parametrize(("stake", "stack"), [(0, 1000), (50, 5000), (MOST_FOR_A_BOT, MOST_FOR_A_BOT)])
def test_a_bot_brings_a_hundred_entry_fees_within_bounds(stake, stack):
    assert Driver("vidrasso", stake=stake).play("ann", c.AddBot()).stacks == [stack]


def test_a_bot_is_turned_away_unless_the_host_asks_and_it_can_play():
    assert Driver("videtwolle").sit("bob").refusal("bob", c.AddBot()) == "not_host"
    assert Driver("vidrasso", stake=MOST_FOR_A_BOT + 1).refusal("ann", c.AddBot()) == "stakes_too_high"
    full = against_a_bot()
    assert full.refusal("ann", c.AddBot()) == "table_full"
    assert full.events(e.BuyInRejected)[0].player.startswith("bot")


def test_only_a_person_can_be_host():
    table = Driver("videtwolle").sit("ann").play("ann", c.AddBot(), c.Leave())
    assert table.view().host == "ann"  # who made it, while no person is seated
    assert table.sit("bob").view().host == "bob"


def test_a_game_needs_a_person():
    table = Driver("videtwolle", seats=3).play("ann", c.AddBot(), c.AddBot())
    assert table.refusal("ann", c.Start()) == "not_enough_players"
    assert table.sit("ann").state.status == "playing"
    table.play("ann", c.SitOut())
    while table.state.status == "playing":
        table.time_out()
    table.settle()
    assert table.due(Lane.CHORE) is None
    assert table.play("ann", c.SitIn()).due(Lane.CHORE)


def test_an_exhibition_needs_nobody_even_when_folded_from_a_games_start():
    table = Driver("videtwolle", seats=2, exhibition=True).play("ann", c.AddBot(), c.AddBot("random"))
    assert (table.view().status, table.view().exhibition) == ("playing", True)
    restated = evolve(None, table.events(e.GameStarted)[0])
    assert restated.exhibition
    assert [seat.bot for seat in restated.seats.values()] == ["strong", "random"]


def test_a_bots_move_does_not_put_off_the_idle_close():
    table = against_a_bot(turn_ms=None).play(0, Ready()).wait(1000).play(1, Ready())
    table.settle()
    assert table.due(Lane.CLOCK).at == START + DAY_MS


def test_a_bot_that_cannot_pay_leaves_at_settlement():
    table = Driver("videtwolle", seats=2, build_cost=MOST_FOR_A_BOT).fix_lots(0)
    table.stack_deck("RP1 RP2 RP3 GP1 GP2 RF1 RF2 RF3 GF1 GF2").play("ann", c.AddBot()).sit(
        "ann", MOST_FOR_A_BOT
    )
    table.play(0, Ready()).play(1, Ready()).settle()
    assert [(left.seat, left.reason) for left in table.events(e.PlayerLeft)] == [(0, "broke")]
    assert [(seat.player, seat.stack) for seat in table.view().seats] == [("ann", 0)]


@pytest.mark.parametrize(
    ("pause_ms", "turn_ms", "least_ms", "most_ms"),
    [
        (5000, 30_000, 700, 1300),
        (DAY_MS, None, 700, 1300),
        (300, None, 70, 130),
        (0, 30_000, 0, 0),
        (5000, 100, 25, 25),
    ],
)
def test_a_bot_moves_at_the_tables_pace(pause_ms, turn_ms, least_ms, most_ms):
    table = against_a_bot(pause_ms=pause_ms, turn_ms=turn_ms)
    assert least_ms <= table.due(Lane.BOT).at - START <= most_ms
    assert table.play(1, Ready()).due(Lane.BOT) is None


@pytest.mark.parametrize("game", ["videtwolle", "vidrasso", "vswp"])
def test_a_bot_sees_its_own_cards_and_nobody_elses(game):
    table = against_a_bot(game)
    seen = bots.sight(table.state, 1)
    assert (list(seen.hand), list(seen.legal), seen.people) == (table.hand(1), table.legal(1), {0})
    assert [card for card in table.hand(0) if f"'{card}'" in repr(seen)] == []


def test_each_level_has_its_own_way_of_choosing():
    def choices(level):
        state = against_a_bot(level=level).state
        return {bots.choose(state, 1, Random(seed)) for seed in range(20)}

    with registered(dataclasses.replace(GAME, strong_bot=lambda sight, dice: Build())):
        assert (choices("strong"), choices("random")) == ({Build()}, {Build(), Ready()})
    with registered(dataclasses.replace(GAME, strong_bot=None)):
        assert choices("strong") == {Build(), Ready()}


def test_a_bot_agrees_to_stop_when_the_people_do():
    table = against_a_bot("vswp", "random").play("ann", AgreeToEnd())
    while not scheduling.next_bot(table.state):
        table.time_out()
    assert bots.choose(table.state, 1, Random(0)) == AgreeToEnd()
