from functools import reduce

import msgspec
import pytest
from msgspec.structs import replace

from engine import wallet as wallets
from engine.messages import TRANSFER_GRACE_MS, Due, Lane, Order, UnknownVersion
from engine.wallet.commands import Ban, ConcludeBuyIn, MendTransfer, Receive, SendBuyIn
from engine.wallet.events import IskGranted, WalletRestated

OPENED = wallets.create("ann", "hash of a token", grant=100, now=1000)


def decided(wallet, command, now=2000):
    return wallets.decide(wallet, Order("ann", command), now)


def after(*commands):
    return reduce(lambda wallet, command: decided(wallet, command).state, commands, OPENED.state)


def buy_in(amount, transfer="x", takes_seat=True):
    return SendBuyIn(transfer, "t1", amount, {"type": "sit", "buy_in": amount}, takes_seat)


def test_a_wallet_opens_with_its_grant_and_keeps_the_token_hash_secret():
    assert (OPENED.state.balance, OPENED.state.token_hash) == (100, "hash of a token")
    assert b"token" not in msgspec.json.encode(replace(OPENED.events[0], secret=None))


def test_of_two_buy_ins_that_the_wallet_covers_once_the_second_is_refused():
    assert decided(after(buy_in(60)), buy_in(41, "y")).code == "insufficient_funds"
    assert after(buy_in(60), buy_in(40, "y")).balance == 0


def test_a_buy_in_that_is_on_its_way_is_not_sent_again():
    assert decided(after(buy_in(30)), buy_in(30)).code == "no_change"


def test_an_accepted_buy_in_is_spent_and_a_rejected_one_comes_back():
    accepted, rejected = (after(buy_in(60), ConcludeBuyIn("x", answer)) for answer in (True, False))
    assert (accepted.balance, accepted.tables, accepted.outbox) == (40, ["t1"], {})
    assert (rejected.balance, rejected.tables, rejected.outbox) == (100, [], {})


@pytest.mark.parametrize("accepted", [True, False])
def test_a_buy_in_is_concluded_once(accepted):
    wallet = after(buy_in(60), ConcludeBuyIn("x", accepted))
    assert decided(wallet, ConcludeBuyIn("x", accepted=False)).code == "nothing_due"


def test_a_worker_is_due_to_finish_the_oldest_unanswered_buy_in():
    wallet = decided(after(buy_in(10)), buy_in(10, "y"), now=5000).state
    assert wallets.due(wallet) == [Due(Lane.TRANSFER, 2000 + TRANSFER_GRACE_MS)]
    assert wallets.due(OPENED.state) == []


def test_news_of_sitting_and_leaving_may_come_in_either_order():
    news = ConcludeBuyIn("x", accepted=True), Receive("t1.9", "t1", 75, vacated=True)
    for wallet in after(buy_in(60), *news), after(buy_in(60), *reversed(news)):
        assert (wallet.balance, wallet.sittings) == (115, {})


def test_top_ups_and_refunds_neither_take_nor_free_a_seat():
    top_up = buy_in(5, "y", takes_seat=False), ConcludeBuyIn("y", accepted=True)
    refund = Receive("t1.9", "t1", 7, vacated=False)
    assert after(buy_in(60), ConcludeBuyIn("x", accepted=True), *top_up, refund).sittings == {"t1": 1}


def test_a_wallets_time_never_runs_backwards():
    assert decided(OPENED.state, buy_in(1), now=5).state.at == 1000


def test_folding_from_record_1_or_any_restatement_gives_the_live_wallet():
    wallet, log = OPENED.state, list(OPENED.events)
    for command in buy_in(60), *(Receive(f"t2.{n}", "t2", n, vacated=n == 3) for n in range(120)):
        decision = decided(wallet, command)
        wallet, log = decision.state, log + decision.events
    stored = [
        msgspec.json.decode(msgspec.json.encode(event, order="sorted"), type=type(event)) for event in log
    ]
    restated = [place for place, event in enumerate(log) if isinstance(event, WalletRestated)]
    assert (len(restated), wallet.seq) == (2, len(log))
    for start in 0, *restated:
        assert reduce(wallets.evolve, stored[start:], None) == wallet


def test_a_wallet_of_an_unknown_version_is_not_folded():
    with pytest.raises(UnknownVersion):
        wallets.evolve(None, replace(OPENED.events[0], version=99))


def test_a_ban_outlasts_a_restatement_and_isk_still_comes_home():
    wallet = after(Ban())
    while wallet.stated_seq == 1:
        decision = decided(wallet, Receive("t1.9", "t1", 1, False))
        wallet = decision.state
    assert wallet.banned
    assert wallet.balance > after().balance
    assert wallets.evolve(None, decision.events[-1]) == wallet


@pytest.mark.parametrize(("taken", "grants"), [(100, []), (130, [IskGranted(30, "shortfall")])])
def test_a_repair_that_takes_more_than_the_balance_comes_with_a_grant_of_the_rest(taken, grants):
    decision = decided(OPENED.state, MendTransfer("x", "t1", False, change=-taken, seats=1, number=1))
    assert decision.events[1:-1] == grants
    assert (decision.state.balance, decision.state.tables) == (0, ["t1"])


def test_a_repair_of_a_buy_in_on_its_way_ends_it_unless_it_has_been_concluded_since():
    repair = MendTransfer("x", "t1", False, change=30, seats=0, number=1, in_outbox=True)
    mended = after(buy_in(30), repair)
    assert (mended.balance, mended.outbox) == (100, {})
    assert decided(after(buy_in(30), ConcludeBuyIn("x", accepted=False)), repair).code == "nothing_due"
