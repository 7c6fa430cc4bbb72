"""Commit, lock, reveal."""

from itertools import chain, combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import table as tables
from engine.game import DeckShuffled
from engine.messages import OPERATOR, SERVICE, Lane, Private
from engine.shuffle import commitment, key, shuffled
from engine.table import commands as c
from engine.table import events as e
from engine.table import retired
from engine.table.house_rules import commands as b
from engine.table.settings import DAY_MS
from engine.testing import START, Driver, seated
from engine.videtwolle.cards import DECK
from engine.videtwolle.messages import Ready
from engine.vswp.messages import Drink
from tests.engine.rules import under_rules
from tests.services.audit.exports import Stream

GAME = "videtwolle"


def locked(game=GAME, *, seats=None, committing=("ann", "bob"), players=("ann", "bob"), **choices):
    """A table whose first deal is locked. Each player's entropy is their name."""
    table = Driver(game, seats=seats or len(players), **choices)
    for player in players:
        table.sit(player, commitment=commitment(player) if player in committing else None)
    return table if table.state.lock else table.play("ann", c.Start())


def reveal(table, *players):
    for player in players:
        table.play(player, c.RevealEntropy(player))
    return table


def test_the_deal_waits_for_the_last_reveal_and_is_shuffled_by_them_all():
    table = locked()
    view = table.view("ann")
    assert (view.status, view.to_reveal, view.next_deal_at, view.reveal_ms) == (
        "waiting",
        [0, 1],
        START + 10_000,
        10_000,
    )
    assert (view.you.committed, view.you.reveal, view.you.commitment) == (True, True, commitment("ann"))
    assert (reveal(table, "ann").view().status, table.view("ann").you.reveal) == ("waiting", False)
    [started] = reveal(table, "bob").events(e.GameStarted)
    assert (started.revealed, started.missed) == ((0, 1), ())
    [deck] = table.events(DeckShuffled)
    assert deck.secret.cards == shuffled(DECK, key(started.secret.seed, ["ann", "bob"]), 1)
    assert not table.view("ann").you.committed


def test_a_table_at_which_nobody_commits_is_not_locked():
    table = seated(GAME).play(0, Ready()).play(1, Ready()).deal()
    assert (table.events(e.DealLocked), table.view().game_number) == ([], 2)


def test_a_reveal_is_refused_before_the_lock_or_if_it_is_not_what_was_promised():
    table = Driver(GAME, seats=2).sit("ann", commitment=commitment("ann").upper())
    assert table.refusal("ann", c.RevealEntropy("ann")) == "no_reveal_due"
    assert table.refusal("ann", c.CommitEntropy(commitment("ann"))) == "no_change"
    table.sit("bob")
    assert table.refusal("ann", c.RevealEntropy("another")) == "wrong_entropy"
    assert table.refusal("bob", c.RevealEntropy("ann")) == "no_reveal_due"
    assert table.refusal("ann", c.RevealEntropy("ann")) is None


def test_a_missing_reveal_is_left_out_at_the_deadline_and_its_commitment_is_spent():
    table = reveal(locked(reveal_ms=500), "ann").wait(499)
    assert table.refusal(SERVICE, c.CheckClocks()) == table.refusal(SERVICE, c.Deal()) == "nothing_due"
    table.run(Lane.CLOCK)
    [started] = table.events(e.GameStarted)
    assert (started.at, started.revealed, started.missed) == (START + 500, (0,), (1,))
    you = table.view("bob").you
    assert (you.missed_reveal, you.committed, table.view("ann").you.missed_reveal) == (True, False, False)
    assert table.refusal("bob", c.RevealEntropy("bob")) == "no_reveal_due"


def test_a_commitment_made_with_a_reveal_or_during_the_lock_is_for_the_following_game():
    table = locked(pause_ms=0).play("bob", c.CommitEntropy(commitment("bob again")))
    table.play("ann", c.RevealEntropy("ann", commitment("ann again"))).play("bob", c.RevealEntropy("bob"))
    while table.view().to_act:
        table.play(table.view().to_act[0], Ready())
    table.deal().play("ann", c.RevealEntropy("ann again")).play("bob", c.RevealEntropy("bob again"))
    assert [started.revealed for started in table.events(e.GameStarted)] == [(0, 1), (0, 1)]


@pytest.mark.parametrize("command", [retired.SetEntropy("mine"), retired.Sit(100, entropy="mine")], ids=repr)
def test_the_newest_rules_take_no_open_entropy(command):
    assert "commit_entropy" in Driver(GAME).sit("ann").attempt("ann", command).detail


@under_rules(2)
def test_an_older_table_keeps_its_shorter_wait_for_reveals():
    assert locked().view().next_deal_at == START + 3000


@under_rules(2)
def test_entropy_set_during_the_lock_counts_from_the_following_game():
    table = locked(committing=["ann"]).play("bob", retired.SetEntropy("late"))
    assert table.view("bob").you.entropy_fresh
    reveal(table, "ann")
    assert (table.state.dealt.players[1].entropy, table.state.seats[1].entropy) == ("", "late")


def test_someone_who_sits_during_the_lock_waits_and_a_seat_that_sits_out_keeps_its_commitment():
    table = locked(seats=3).sit("cat", commitment=commitment("cat"))
    assert table.refusal("ann", c.Start()) == "already_started"
    assert (table.view("cat").you.committed, table.view("cat").you.reveal) == (True, False)
    reveal(table, "ann", "bob")
    assert (list(table.state.dealt.players), table.view("cat").you.committed) == ([0, 1], True)


def test_someone_who_leaves_during_the_lock_is_dealt_in_pays_and_then_leaves():
    table = locked(build_cost=10).play("bob", c.Leave())
    assert table.view().seats[1].leaving
    reveal(table, "bob", "ann")
    assert (table.view().to_act, table.legal("bob"), len(table.hand("bob"))) == ([0], [], 5)
    table.play("ann", Ready()).settle()
    bob = table.view().last_result.players[1]
    assert bob.paid == 10
    assert [(left.player, left.amount) for left in table.events(e.PlayerLeft)] == [("bob", 990 + bob.won)]


def test_closing_and_kicking_wait_for_the_locked_game():
    table = reveal(locked().play("ann", c.Kick(1), c.Close()), "ann", "bob")
    assert (table.view().status, table.view().closing, table.view().seats[1].leaving) == (
        "playing",
        True,
        True,
    )
    while table.view().to_act:
        table.play(table.view().to_act[0], Ready())
    table.settle()
    assert table.view().status == "closed"


def test_an_outage_extends_the_lock_and_a_pause_stops_it():
    table = locked(reveal_ms=3000).wait(1000).outage(5000)
    assert table.run(Lane.CLOCK) == [e.RevealExtended(START + 1000, START + 6000, START + 8000)]
    table.play(OPERATOR, c.Pause()).wait(2 * DAY_MS).outage(9000)
    assert (tables.due(table.state), table.view("ann").you.reveal) == ([], False)
    assert table.refusal("ann", c.RevealEntropy("ann")) == "table_paused"
    table.play(OPERATOR, c.Resume())
    assert (table.view().next_deal_at, table.view("ann").you.reveal) == (table.now + 2000, True)
    assert reveal(table, "ann", "bob").view().status == "playing"


def test_a_reveal_needs_no_room_in_the_budget_of_commands():
    table = locked()
    while table.refusal("ann", c.CommitEntropy(commitment(str(len(table.commits))))) is None:
        pass
    assert reveal(table, "ann", "bob").view().status == "playing"


def test_rules_proposed_during_the_lock_wait_for_the_following_game():
    table = locked("vswp").play("bob", b.ProposeRules({"jokers": True}))
    reveal(table, "ann", "bob")
    assert (table.view().options["jokers"], table.view().rule_book.proposals[0].from_game) == (False, 2)


# The cheat is the operator, the host and every player but Bob.

CHEATS = ("ann", "cat")
ANYTHING = [
    *(c.CommitEntropy(commitment("chosen")), c.RevealEntropy("chosen")),
    *(c.Leave(), c.SitOut(), c.SitIn(), c.TopUp(50), c.Sit(500), c.Sit(500, commitment=commitment("chosen"))),
    *(
        c.Start(),
        c.AddBot(),
        c.Invite("cat"),
        c.Bar("cat"),
        c.Kick(0),
        c.Kick(1),
        c.Kick(2),
        c.Close(),
        Ready(),
        Drink("none"),
    ),
    *(b.ProposeRules({"jokers": True}), b.ProposeRules({"rainy": True}), b.NameDealer("Dealer")),
    *(c.Pause(), c.Resume(), c.Void(), c.Unlist(), c.CheckClocks(), c.Deal(), c.Settle()),
    *(c.RequestPause(), c.AcceptPause(1), c.DeclinePause(1), c.EndPause()),
    *(c.MoveAsStandIn(), c.ExpelPlayer("ann"), c.ExpelPlayer("bob")),
]
SEATED = {"videtwolle": ("ann", "bob", "cat"), "vidrasso": ("ann", "bob"), "vswp": ("ann", "bob", "cat")}


def cards_dealt(table):
    """Who was dealt in, who leads, and every secret of the deal."""
    [started] = table.events(e.GameStarted)
    opening = table.log[table.log.index(started) :]
    deal = [
        event
        for event in opening
        if isinstance(event, DeckShuffled | Private) and getattr(event, "secret", None)
    ]
    return started.players, started.lead, started.table.settings.options, deal


def after_bobs_reveal(game):
    players = SEATED[game]
    return reveal(
        locked(game, seats=len(players) + (game != "vidrasso"), committing=players, players=players), "bob"
    )


def by_withholding(game, withheld):
    table = reveal(
        after_bobs_reveal(game),
        *(cheat for cheat in CHEATS if cheat in SEATED[game] and cheat not in withheld),
    )
    return cards_dealt(table.time_out() if withheld else table)


def test_the_cheats_commands_are_all_that_there_are():
    untried = set(c.ALL) - set(map(type, ANYTHING))
    assert untried == {
        c.ConfirmTransfer,
        c.DateTransfers,
        c.ConfirmReport,
        c.CallOff,
        c.CloseUnfilled,
        c.Restore,
        b.AcceptProposal,
        b.Dispute,
        b.WithdrawDispute,
        b.WithdrawProposal,
        b.Rule,
    }


@pytest.mark.parametrize("game", SEATED)
@settings(max_examples=150, deadline=None)
@given(data=st.data())
def test_after_an_honest_reveal_a_cheat_can_only_withhold_and_that_is_reported(game, data):
    table = after_bobs_reveal(game)
    actors = st.sampled_from([*CHEATS, "dan", OPERATOR, SERVICE])
    for _ in range(data.draw(st.integers(0, 25))):
        if not table.state.lock:
            break
        actor, book = data.draw(actors), table.state.book
        about_rules = [
            kind(one.id)
            for one in book.proposals
            for kind in (b.AcceptProposal, b.Dispute, b.WithdrawDispute, b.WithdrawProposal)
        ]
        command = data.draw(st.sampled_from([*ANYTHING, c.RevealEntropy(actor), *about_rules]))
        table.wait(data.draw(st.sampled_from([0, 0, 400]))).attempt(actor, command)
        for question in book.questions:
            table.attempt(book.dealer.player, b.Rule(question.id, 1))
    table.attempt(OPERATOR, c.Resume())
    while table.state.lock:
        table.run(Lane.CLOCK)

    revealed = {SEATED[game][event.seat] for event in table.events(e.EntropyRevealed)}
    withheld = [player for player in SEATED[game] if player not in revealed]
    assert cards_dealt(table) == by_withholding(game, withheld)
    table.attempt(OPERATOR, c.Void())
    verdict = Stream(table).export().verdict()
    assert (verdict.ok, verdict.deals[0].missed, "bob" in verdict.deals[0].revealed) == (True, withheld, True)
    assert [player.missed for player in verdict.entropy] == [player in withheld for player in SEATED[game]]


def test_each_choice_of_what_to_withhold_is_another_deal():
    choices = chain.from_iterable(combinations(CHEATS, count) for count in range(3))
    assert len({repr(by_withholding(GAME, withheld)) for withheld in choices}) == 4
