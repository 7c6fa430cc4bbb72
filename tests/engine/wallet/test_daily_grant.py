import pytest

from engine import wallet as wallets
from engine.messages import Order, Refusal
from engine.wallet.commands import ClaimGrant, ConcludeBuyIn, Receive, SendBuyIn
from engine.wallet.deciding import CLAIM_EVERY_MS
from engine.wallet.events import WalletRestated


def holding(balance):
    return wallets.create("ann", "hash", balance, now=0).state


def after(wallet, *commands, now=0):
    for command in commands:
        wallet = wallets.decide(wallet, Order("ann", command), now).state
    return wallet


def claim(wallet, now=0):
    """The balance afterwards, or the refusal's code."""
    decision = wallets.decide(wallet, Order("ann", ClaimGrant()), now)
    return decision.code if isinstance(decision, Refusal) else decision.state.balance


def losing(amount):
    sent = SendBuyIn("x", "t1", amount, {}, takes_seat=True)
    return sent, ConcludeBuyIn("x", accepted=True), Receive("t1.9", "t1", 0, vacated=True)


@pytest.mark.parametrize(("balance", "outcome"), [(0, 1000), (99, 1099), (100, "not_empty")])
def test_the_grant_is_for_a_wallet_with_under_100_isk(balance, outcome):
    assert claim(holding(balance)) == outcome


def test_isk_at_a_table_or_on_its_way_counts():
    steps = losing(500)
    assert [claim(after(holding(500), *steps[:n])) for n in (1, 2, 3)] == ["not_empty", "not_empty", 1000]


def test_the_grant_comes_once_a_day_even_when_folded_from_a_restatement():
    wallet = after(holding(0), ClaimGrant(), *losing(1000), now=5)
    events = []
    while not any(isinstance(event, WalletRestated) for event in events):
        decision = wallets.decide(wallet, Order("ann", Receive("t2.1", "t2", 0, vacated=False)), 5)
        wallet, events = decision.state, decision.events
    for state in (wallet, wallets.evolve(None, events[-1])):
        assert [claim(state, CLAIM_EVERY_MS + 4), claim(state, CLAIM_EVERY_MS + 5)] == [
            "already_claimed",
            1000,
        ]
