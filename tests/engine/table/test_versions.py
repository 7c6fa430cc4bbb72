"""A new version of the rules is for new tables and wallets alone."""

import pytest

from engine import wallet
from engine.messages import SERVICE, Order
from engine.table import commands as c
from engine.table import events as e
from engine.table import versions
from engine.testing import seated
from engine.videtwolle.messages import Ready
from engine.wallet import events as wallet_events
from engine.wallet.commands import Receive
from events.log.export_reader import Unreadable
from tests.services.audit.exports import Stream, saved_log, verdict_on

NOW = versions.newest().version
NEXT = NOW + 1
STRICTER = versions.Ruleset(version=NEXT, asides_per_hand=2)


def second_game(table):
    for _ in range(2):
        table.play(min(table.state.dealt.clocks), Ready())
    return table.deal()


def test_old_and_new_tables_each_keep_their_rules_and_both_verify(monkeypatch):
    old = seated("videtwolle", lots=())
    monkeypatch.setitem(versions.RULESETS, NEXT, STRICTER)
    new = seated("videtwolle", lots=())
    for table, version, refusal in (old, NOW, None), (new, NEXT, "too_many_commands"):
        assert second_game(table).play(0, c.TopUp(1), c.TopUp(1)).refusal(0, c.TopUp(1)) == refusal
        assert [started.table.version for started in table.events(e.GameStarted)] == [version, version]
        assert Stream(table).export().verdict().ok
        assert Stream(second_game(table)).export(game=2).verdict().ok
    assert verdict_on(saved_log("videtwolle")).ok


def test_a_log_is_judged_by_the_version_that_it_names(monkeypatch):
    log = Stream(seated("videtwolle", seats=3).play(0, *[c.TopUp(1)] * 3)).export()
    log.first("table_created")["data"]["version"] = NEXT
    with pytest.raises(Unreadable, match=f"version {NEXT} of the table rules is unknown"):
        log.rechained().verdict()
    monkeypatch.setitem(versions.RULESETS, NEXT, STRICTER)
    assert "the rules give buy_in_rejected" in log.rechained().verdict().reason


def test_a_wallet_keeps_its_version_through_restatements(monkeypatch):
    state = wallet.create("ann", "hash", 10, now=0).state
    monkeypatch.setattr(wallet_events, "VERSIONS", (1, 2))
    while state.stated_seq == 1:
        decision = wallet.decide(state, Order(SERVICE, Receive("t", "table", 1, False)), now=0)
        state = decision.state
    assert wallet.evolve(None, decision.events[-1]).version == 1
    assert wallet.create("bob", "hash", 10, now=0).state.version == 2
