"""What version 2 of the table's rules mends. And that a table of version 1 keeps its ways."""

import pytest

from engine.messages import OPERATOR, Lane, Malformed
from engine.story import PlayerPart
from engine.table import commands as c
from engine.table import events as e
from engine.table import hooks, versions
from engine.table.house_rules.commands import Dispute, NameDealer, ProposeRules, Rule, WithdrawDispute
from engine.table.settings import DAY_MS
from engine.testing import START, Driver, seated
from engine.videtwolle.messages import Ready
from tests.services.audit.exports import Stream

MINUTE_MS = 60_000


@pytest.fixture(params=[1, 2], ids=["version 1", "version 2"])
def is_mended(request, monkeypatch):
    monkeypatch.setattr(versions, "newest", lambda: versions.RULESETS[request.param])
    return request.param == 2


def held(table):
    return [(one.seat, one.reason) for one in table.events(e.SeatHeld)]


def played(table):
    for seat in table.state.dealt.players:
        table.play(seat, Ready())
    table.settle()
    return table


def leader(table):
    return table.state.seats[table.state.dealt.lead].player


def test_with_day_long_turns_the_player_who_is_there_has_their_whole_turn(is_mended):
    table = seated("vidrasso", turn_ms=DAY_MS, bank_ms=MINUTE_MS)
    [absent] = table.view().to_act
    table.wait(DAY_MS + MINUTE_MS - 1).run_due()
    assert (held(table) == []) == is_mended
    if is_mended:
        table.wait(1).run_due().wait(DAY_MS + MINUTE_MS - 1).run_due()
        assert table.view().to_act == [1 - absent]
        table.play(1 - absent, table.legal(1 - absent)[0])
        assert (held(table), table.view().closing) == ([], False)


def test_a_game_that_everyone_has_left_ends_with_a_warning_and_a_whole_turn():
    table = seated("vidrasso", turn_ms=DAY_MS, max_timeouts=1000)
    [first] = table.view().to_act
    assert not table.view(table.state.seats[first].player).you.seat_at_risk
    [second] = table.time_out().view().to_act
    assert table.view(table.state.seats[second].player).you.seat_at_risk
    assert held(table.wait(DAY_MS - 1).run_due()) == []
    assert held(table.wait(1).run_due()) == [(second, "idle")]
    assert table.events(e.TableClosed) == [e.TableClosed("idle")]


def test_with_no_clock_only_the_player_who_kept_the_table_waiting_is_taken_out(is_mended):
    table = seated("vswp", [1000] * 3, turn_ms=None)
    [absent] = table.view().to_act
    table.wait(DAY_MS).run_due()
    assert (held(table) == [(absent, "idle")]) == is_mended


def test_a_kicked_player_stays_out_until_the_host_invites_them(is_mended):
    table = Driver("videtwolle").sit("ann").sit("bob").play("ann", c.Kick(1))
    assert table.refusal("bob", c.Sit(100)) == ("kicked" if is_mended else None)
    if is_mended:
        assert table.refusal("bob", c.Invite("bob")) == "not_host"
        assert table.play("ann", c.Invite("bob")).refusal("bob", c.Sit(100)) is None


def test_leaving_after_a_kick_is_no_way_round_it():
    table = seated("vswp", [1000] * 3).play("ann", c.Kick(1)).play("bob", c.Leave()).play("cat", c.Leave())
    table.settle()
    assert table.sit("cat").deal().refusal("bob", c.Sit(1000)) == "kicked"


def test_a_player_who_leaves_before_the_kick_can_be_barred(is_mended):
    table = Driver("videtwolle").sit("ann").sit("bob").play("bob", c.Leave())
    assert table.refusal("ann", c.Bar("bob")) == (None if is_mended else "unknown_command")
    if is_mended:
        assert table.sit("cat").refusal("cat", c.Bar("bob")) == "not_host"
        table.play("ann", c.Bar("cat"))
        assert [table.refusal(player, c.Sit(100)) for player in ("bob", "cat")] == ["kicked"] * 2


def test_a_player_who_is_leaving_can_still_be_kicked_for_good(is_mended):
    table = seated("vswp", [1000] * 3).play("bob", c.Leave())
    assert table.refusal("ann", c.Kick(1)) == (None if is_mended else "no_change")
    if is_mended:
        assert table.refusal("ann", c.Kick(1)) == "no_change"
        table.play("cat", c.Leave()).settle()
        assert table.refusal("bob", c.Sit(1000)) == "kicked"


def test_a_maker_whom_the_operator_kicked_cannot_invite_themselves_back():
    table = Driver("videtwolle").sit("ann").play(OPERATOR, c.Kick(0))
    assert table.refusal("ann", c.Invite("ann")) == "not_host"


def test_a_kick_that_names_its_player_spares_the_seats_next_sitter():
    table = Driver("videtwolle").sit("ann").sit("bob").play("bob", c.Leave()).sit("cat")
    assert table.refusal("ann", c.Kick(1, "bob")) == "seat_empty"
    assert table.refusal("ann", c.Kick(1, "cat")) is None


def test_a_host_never_runs_out_of_kicks(is_mended):
    table = Driver("videtwolle").sit("ann")
    refusals = {table.sit(f"pest{n}").refusal("ann", c.Kick(1)) for n in range(31)}
    assert refusals == ({None} if is_mended else {None, "too_many_commands"})


def test_a_player_whose_last_command_was_to_sit_out_can_sit_in(is_mended):
    table = Driver("videtwolle").sit("ann").play("ann", *[c.TopUp(1)] * 28, c.SitOut())
    assert table.refusal("ann", c.SitIn()) == (None if is_mended else "too_many_commands")


def test_the_budget_of_commands_comes_back_though_nothing_is_dealt(is_mended):
    table = Driver("videtwolle").sit("ann").play("ann", *[c.TopUp(1)] * 29)
    assert table.wait(10 * MINUTE_MS - 1).refusal("ann", c.TopUp(1)) == "too_many_commands"
    assert table.wait(1).refusal("ann", c.TopUp(1)) == (None if is_mended else "too_many_commands")


def test_a_maker_who_sat_and_left_can_close_their_empty_table(is_mended):
    table = Driver("videtwolle").sit("ann").sit("bob").play("ann", c.Leave())
    assert table.refusal("ann", c.Close()) == "not_host"
    assert table.play("bob", c.Leave()).refusal("ann", c.Close()) == (None if is_mended else "not_host")


def test_those_who_sit_can_start_without_a_maker_who_never_did(is_mended):
    table = Driver("videtwolle").sit("bob").sit("cat")
    table.wait(MINUTE_MS - 1).sit("dan").play("dan", c.Leave())
    assert table.refusal("cat", c.Start()) == "not_host"
    assert table.wait(1).refusal("dan", c.Start()) == "not_host"
    assert table.refusal("cat", c.Start()) == (None if is_mended else "not_host")


@pytest.mark.parametrize("commands", [(), (c.Sit(100), c.Leave()), (c.Sit(100), c.AddBot(), c.Leave())])
def test_an_empty_table_closes_soon(is_mended, commands):
    table = Driver("videtwolle").play("ann", *commands).time_out()
    assert table.now - START == (15 * MINUTE_MS if is_mended else DAY_MS)
    assert table.events(e.TableClosed) == [e.TableClosed("empty" if is_mended else "idle")]


def test_an_empty_table_that_is_sat_at_again_has_its_day():
    table = Driver("videtwolle").play("ann", c.Sit(100), c.Leave()).sit("bob")
    assert table.due(Lane.CLOCK).at == START + DAY_MS


def test_an_empty_table_that_is_for_friends_has_its_day():
    for table in (Driver("videtwolle", invited=("bob",)), Driver("videtwolle").play(OPERATOR, c.Unlist())):
        assert table.due(Lane.CLOCK).at == START + DAY_MS


def test_the_null_that_a_view_shows_for_no_limit_is_taken_as_a_setting():
    table = Driver("videtwolle", invited=None, games=None, max_buy_in=None)
    assert table.state.settings == Driver("videtwolle").state.settings


def test_changing_seats_does_not_dodge_the_lead(is_mended):
    table = played(seated("videtwolle", [1000] * 3, seats=6).play("ann", c.Start())).play("bob", c.Leave())
    if is_mended:
        assert table.refusal("bob", c.Sit(1000, seat=5)) == "own_seat"
    table.sit("bob", seat=None if is_mended else 5).deal()
    assert leader(table) == ("bob" if is_mended else "cat")


@pytest.mark.parametrize(("away", "back"), [(c.Leave(), c.Sit(1000)), (c.SitOut(), c.SitIn())])
def test_missing_a_game_does_not_dodge_the_lead(is_mended, away, back):
    table = played(seated("videtwolle", [1000] * 3)).play("bob", away).deal()
    assert leader(table) == "cat"
    assert leader(played(table).play("bob", back).deal()) == ("bob" if is_mended else "ann")


def test_only_the_invited_may_sit():
    table = Driver("videtwolle", invited=("bob",))
    assert [table.refusal(player, c.Sit(100)) for player in ("ann", "bob", "cat")] == [
        "not_invited",
        None,
        "not_invited",
    ]
    assert table.play("ann", c.Invite("cat")).sit("cat").view().invited == ("bob", "cat")
    assert table.refusal("ann", c.Invite("cat")) == "no_change"


def test_a_table_closes_after_its_games_and_seats_nobody_for_nothing():
    table = played(seated("videtwolle", seats=3, games=2, lots=()).play("ann", c.Start()))
    assert not table.view().closing
    assert table.deal().view().closing
    assert (table.refusal("cat", c.Sit(100)), table.refusal("ann", c.TopUp(5))) == ("table_closing", None)
    assert played(table).events(e.TableClosed) == [e.TableClosed("games")]
    assert Stream(table).export().verdict().ok


def test_no_buy_in_takes_a_stack_past_the_cap():
    table = Driver("videtwolle", max_buy_in=200)
    assert table.refusal("ann", c.Sit(201)) == "buy_in_too_large"
    assert table.sit("ann", 150).refusal("ann", c.TopUp(51)) == "buy_in_too_large"
    assert table.play("ann", c.TopUp(50), c.AddBot()).stacks == [200, 200]
    with pytest.raises(Malformed, match="would cost 100 ISK, more than the largest buy-in of 99"):
        Driver("vidrasso", max_buy_in=99)


def test_where_a_table_asks_nobody_is_staked_again_until_they_say_so():
    table = played(seated("videtwolle", [1000] * 3, rematch="ask", pause_ms=5000))
    assert table.wait(MINUTE_MS).play("ann", c.SitIn()).due(Lane.CHORE) is None
    assert table.wait(1000).play("bob", c.SitIn()).due(Lane.CHORE).at == table.now + 5000  # for Cat to follow
    assert list(table.deal().state.dealt.players) == [0, 1]


def test_a_rematch_is_neither_put_off_by_dithering_nor_kept_waiting_once_all_agree():
    table = played(seated("videtwolle", [1000] * 4, rematch="ask", pause_ms=5000))
    due_at = table.play("ann", c.SitIn()).play("bob", c.SitIn()).due(Lane.CHORE).at
    assert table.wait(1000).play("cat", c.SitIn(), c.SitOut(), c.SitIn()).due(Lane.CHORE).at == due_at
    assert table.play("dan", c.SitIn()).due(Lane.CHORE).at == table.now


def test_a_rematch_that_was_accepted_at_one_stake_is_not_dealt_at_a_higher_one():
    table = seated("vswp", [1000] * 2, rematch="ask").play(OPERATOR, c.Void())
    table.settle()
    table.play("ann", c.SitIn()).play("bob", ProposeRules({"stake": 500}), c.SitIn())
    assert table.view().entry_fee == 500
    assert table.deal().stacks == [1000, 1000]
    assert table.play("ann", c.SitIn()).play("bob", c.SitIn()).deal().stacks == [500, 500]


def proposing(**options):
    return Driver("vswp", seats=3, **options).sit("ann").sit("bob")


def dealt_with(table):
    return table.sit("cat").deal().view().options


def test_proposals_that_add_different_decks_are_all_played(is_mended):
    table = proposing().play("ann", ProposeRules({"add_ons": ["uno"]}))
    dragons = ProposeRules({"add_ons": ["elder_dragons"]})
    assert table.refusal("bob", dragons) == (None if is_mended else "contradictory_rules")
    assert dealt_with(table)["add_ons"] == ["uno", "elder_dragons"][: 1 + is_mended]


def test_a_deck_that_one_proposal_drops_is_not_brought_back_by_another():
    table = proposing(add_ons=["uno", "clue"]).play("ann", ProposeRules({"add_ons": ["clue"]}))
    table.play("bob", ProposeRules({"add_ons": ["uno", "clue", "one_ring"]}))
    assert table.refusal("bob", ProposeRules({"add_ons": ["uno", "clue", "one_ring"]})) == "no_change"
    assert dealt_with(table)["add_ons"] == ["clue", "one_ring"]


@pytest.mark.parametrize(
    ("first", "second", "mended"),
    [
        ({"add_ons": ["uno"]}, {"add_ons": ["clue"]}, {"add_ons": ["uno", "clue"]}),
        ({"ante": 5}, {"ante": 9}, {"ante": 5}),
    ],
)
def test_what_is_called_adopted_is_played_even_after_a_withdrawn_dispute(is_mended, first, second, mended):
    table = proposing().play("ann", ProposeRules(first))
    [earlier] = table.state.book.proposals
    table.play("bob", Dispute(earlier.id), ProposeRules(second), WithdrawDispute(earlier.id))
    assert dealt_with(table).items() >= (mended if is_mended else second).items()
    assert len(table.events(e.house_rules.ProposalLapsed)) == (is_mended and "ante" in first)


def test_a_view_names_the_stake_that_would_be_taken_under_the_proposals_as_they_stand():
    table = proposing(stake=1).play("ann", ProposeRules({"stake": 50}))
    [proposal] = table.state.book.proposals
    assert table.view().entry_fee == 50
    assert table.play("bob", Dispute(proposal.id)).view().entry_fee == 1


def test_a_proposal_that_the_dealer_upheld_prevails_over_an_earlier_one():
    table = proposing().play("ann", ProposeRules({"ante": 5}))
    [first] = table.state.book.proposals
    table.play("bob", Dispute(first.id), ProposeRules({"ante": 9}))
    table.play("ann", NameDealer("Dee"), Dispute(table.state.book.proposals[1].id))
    table.play(table.state.book.dealer.player, Rule(table.state.book.questions[-1].id, 1)).play(
        "bob", WithdrawDispute(first.id)
    )
    assert dealt_with(table)["ante"] == 9


def test_a_proposal_is_told_by_the_decks_that_it_adds_and_drops():
    table = proposing(add_ons=["uno", "clue"])
    before = table.state
    [proposed] = table.play("ann", ProposeRules({"add_ons": ["clue", "one_ring"]})).events(
        e.house_rules.RulesProposed
    )
    assert hooks.tell(before, proposed, lambda seat: PlayerPart("Ann", seat)).text.endswith(
        ": add One Ring and drop Uno."
    )
