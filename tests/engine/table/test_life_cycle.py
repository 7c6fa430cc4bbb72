import dataclasses
from hashlib import sha256

import pytest
from msgspec.structs import replace

from engine import shuffle
from engine.game import DeckShuffled, equal_shares
from engine.messages import SERVICE, Lane, UnknownVersion
from engine.table import commands as c
from engine.table import events as e
from engine.table import evolve, retired
from engine.table.settings import DAY_MS
from engine.testing import START, Driver, registered, seated
from engine.videtwolle import GAME
from engine.videtwolle.cards import DECK
from engine.videtwolle.messages import Build, Discard, Ready
from tests.engine.high_card import Bid, Show
from tests.engine.rules import under_rules

NO_WHITE = "RP1 RP2 RP3 RP4 RP5 GP1 GP2 GP3 GP4 GP5 GF1"
ANN_WINS = "WP1"


def finished(deck=ANN_WINS, **choices):
    return seated("videtwolle", [100, 100], deck=deck, **choices).play(0, Ready()).play(1, Ready())


def sent_home(table):
    return sorted((outgoing.player, outgoing.amount) for outgoing in table.state.outbox.values())


def test_the_table_is_settling_until_a_worker_pays_and_it_pays_once():
    table = finished()
    view = table.view()
    assert (view.status, view.escrow, view.last_result.winners, table.stacks) == (
        "settling",
        20,
        (0,),
        [90, 90],
    )
    assert table.refusal(0, Ready()) == "no_game"
    assert table.settle() == [e.EscrowPaid(0, "ann", 20)]
    assert table.refusal(SERVICE, c.Settle()) == "nothing_due"


def test_a_result_names_its_records_and_how_each_player_fared():
    table = finished()
    result = table.view().last_result
    bounds = [type(table.log[seq - 1]) for seq in (result.seed_seq, result.first_seq, result.last_seq)]
    assert bounds == [e.SeedCommitted, e.GameStarted, e.GameEnded]
    assert [(entrant.player, entrant.paid, entrant.won) for entrant in result.players] == [
        ("ann", 10, 20),
        ("bob", 10, 0),
    ]


def test_the_next_game_is_dealt_a_pause_after_the_payout():
    table = finished(pause_ms=3000).wait(500).run_due()
    assert table.wait(2999).refusal(SERVICE, c.Deal()) == "nothing_due"
    assert table.wait(1).run_due().view().game_number == 2


def test_the_next_game_waits_until_two_can_pay():
    table = seated("videtwolle", [10, 10], deck=ANN_WINS).play(0, Ready()).play(1, Ready())
    assert table.wait(60_000).run_due().wait(60_000).run_due().view().status == "waiting"
    assert table.play(1, c.TopUp(10)).run_due().view().game_number == 2


def play_a_hand(table):
    for seat in table.view().to_act:
        table.play(seat, Bid(2))
    while to_act := table.view().to_act:
        table.play(to_act[0], Show(table.hand(to_act[0])[0]))
    return table


def test_between_hands_a_game_is_playing_with_nobody_to_act():
    table = play_a_hand(seated("high_card", pause_ms=3000))
    view = table.view()
    assert (view.status, view.to_act, view.next_deal_at) == ("playing", [], START + 3000)
    assert table.deal().view().state.number == 2


def test_winners_share_the_escrow_and_the_first_gets_the_odd_isk():
    table = play_a_hand(seated("high_card", [100] * 3, deck="c20", stake=5, hands=2))
    play_a_hand(table.deal("c01 c02 c03 c04 c20"))
    assert table.settle() == [e.EscrowPaid(0, "ann", 8), e.EscrowPaid(2, "cat", 7)]


@pytest.mark.parametrize(
    ("escrow", "winners", "paid"),
    [(303, [0, 1, 2], [101, 101, 101]), (11, [4, 0, 2], [4, 4, 3]), (1, [1, 0], [1, 0]), (9, [], [])],
)
def test_shares_differ_by_at_most_one_isk(escrow, winners, paid):
    assert equal_shares(escrow, winners) == dict(zip(winners, paid, strict=True))


def test_closing_waits_for_the_game_and_takes_no_more_buy_ins():
    table = seated("videtwolle", [100, 100], deck=ANN_WINS).play("ann", c.Close())
    assert table.refusal(1, c.TopUp(5)) == "table_closing"
    table.play(0, Ready()).play(1, Ready()).settle()
    assert (table.view().status, sent_home(table)) == ("closed", [("ann", 110), ("bob", 90)])


def test_a_closed_table_takes_nothing_and_falls_silent_once_the_stacks_are_home():
    table = seated("videtwolle", seats=3).play("ann", c.Close())
    assert table.refusal("cat", c.Sit(50)) == table.refusal("ann", c.Start()) == "table_closed"
    table.wait(1000).run_due()
    assert [table.due(lane) for lane in Lane] == [None] * len(Lane)


def test_closing_refunds_rolled_over_escrow_to_those_who_paid_it_even_if_they_left():
    table = seated("videtwolle", [100, 100], deck=NO_WHITE)
    table.play(0, Ready()).play(1, Build(), Discard("GF1"), c.Leave())
    assert table.settle() == [e.EscrowRolledOver(30)]
    table.sit("cat", 50).play("ann", c.Close())
    assert sent_home(table) == [("ann", 100), ("bob", 20), ("bob", 80), ("cat", 50)]


def test_a_win_leaves_nothing_to_refund():
    table = finished(NO_WHITE).deal(ANN_WINS).play(0, Ready(), c.Close()).play(1, Ready())
    assert table.settle() == [e.EscrowPaid(0, "ann", 40)]


def test_an_unlisted_table_waits_a_day_for_its_first_player():
    table = Driver("videtwolle", listed=False)
    assert table.wait(DAY_MS - 1).run_due().view().status == "waiting"
    assert table.wait(1).run_due().events(e.TableClosed) == [e.TableClosed("idle")]


def test_after_a_silent_day_the_seats_on_the_clock_leave_and_the_table_settles_and_closes():
    table = seated("videtwolle", [100, 100], deck=NO_WHITE, turn_ms=None).wait(5000).play(0, Build())
    assert table.wait(DAY_MS - 1).run_due().view().status == "playing"
    assert [held.seat for held in table.wait(1).run_due().events(e.SeatHeld)] == [0]
    assert table.wait(DAY_MS - 1).run_due().view().to_act == [1]
    assert table.wait(1).run_due().view().status == "closed"
    assert sent_home(table) == [("ann", 20), ("ann", 80), ("bob", 10), ("bob", 90)]


def test_a_game_that_waits_for_a_leaver_fails_instead_of_hanging_the_worker():
    with registered(dataclasses.replace(GAME, leave=lambda play, seat: None)):
        table = seated("videtwolle", turn_ms=None).wait(DAY_MS)
        with pytest.raises(ValueError, match="still waits for seat 0"):
            table.run_due()


def test_time_outs_and_asides_do_not_keep_a_table_open():
    table = seated("videtwolle", turn_ms=DAY_MS // 5, max_timeouts=1000)
    while table.view().status != "closed":
        table.play(0, c.Bar(str(table.now))).wait(DAY_MS // 24).run_due()
    assert table.events(e.TableClosed) == [e.TableClosed("idle")]
    assert table.events(e.GameStarted)[-1].at < START + DAY_MS <= table.now


def test_an_outage_does_not_count_towards_a_silent_day():
    table = Driver("videtwolle", listed=False).wait(1000).outage(2 * DAY_MS).run_due()
    assert (table.view().status, table.due(Lane.CLOCK).at) == ("waiting", START + 3 * DAY_MS)


def test_each_seed_is_committed_to_one_game_ahead():
    table = finished().deal()
    commitments, starts = table.events(e.SeedCommitted), table.events(e.GameStarted)
    assert [promise.game for promise in commitments] == [1, 2, 3]
    assert table.log.index(commitments[1]) == table.log.index(starts[0]) + 1
    for promise, start in zip(commitments, starts, strict=False):
        assert sha256(start.secret.seed.encode()).hexdigest() == promise.commitment


def test_the_deck_follows_from_the_seed_and_the_entropy_of_those_dealt_in():
    table = Driver("videtwolle", seats=3).sit("ann", commitment=shuffle.commitment("a"))
    table.sit("bob", 1, commitment=shuffle.commitment("b")).sit("cat").play("ann", c.RevealEntropy("a"))
    [start], [deck] = table.events(e.GameStarted), table.events(DeckShuffled)
    assert deck.secret.cards == shuffle.shuffled(DECK, shuffle.key(start.secret.seed, ["a", ""]), 1)


@under_rules(2)
def test_entropy_is_fresh_only_if_set_after_the_commitment():
    table = Driver("videtwolle", seats=2).play("ann", retired.Sit(1000, entropy="a"))
    assert table.view("ann").you.entropy_fresh
    assert not table.sit("bob").view("ann").you.entropy_fresh
    assert table.play("ann", retired.SetEntropy("b")).view("ann").you.entropy_fresh


def test_a_table_keeps_its_version_of_the_rules_and_a_new_table_takes_the_newest():
    table = seated("videtwolle")
    with registered(dataclasses.replace(GAME, version=2)):
        assert table.play(0, Ready()).state.rules.version == 1
        assert table.play(1, Ready()).deal().state.rules.version == 1
        assert seated("videtwolle").state.rules.version == 2


@pytest.mark.parametrize(
    ("kind", "field"), [(e.TableCreated, "format"), (e.TableCreated, "version"), (e.GameStarted, "version")]
)
def test_a_log_of_an_unknown_version_is_not_folded(kind, field):
    [event] = seated("videtwolle").events(kind)
    with pytest.raises(UnknownVersion):
        evolve(None, replace(event, **{field: 99}))
