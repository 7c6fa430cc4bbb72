"""Laws of conservation: no ISK and no card is made or lost."""

from collections import Counter

from engine.game import DeckShuffled
from engine.table import commands as c
from engine.table import events as e
from engine.testing.conformance import declarations
from engine.testing.conformance.sessions import Session


def isk_is_conserved(session: Session) -> None:
    bought_in, sent_home = 0, dict[str, int]()
    for _, order, _, events, table in session.commits[1:]:
        if order and order.funds and not isinstance(events[-1], e.BuyInRejected):
            bought_in += order.funds.bot.amount if order.funds.bot else 0
            bought_in += c.cost(order.command) if isinstance(order.command, c.Sit | c.TopUp) else 0
        sent_home |= {transfer: outgoing.amount for transfer, outgoing in table.outbox.items()}
        stacks = [seat.stack for seat in table.seats.values()]
        piles = [*stacks, table.escrow, *sent_home.values()]

        assert sum(piles) == bought_in, f"{bought_in} ISK came in, and {sum(piles)} is accounted for"
        assert min(piles) >= 0, "an amount of ISK is negative"
        assert sum(table.paid_in.values()) == table.escrow, "the Escrow couldn't be refunded exactly"
        if table.status == "closed":
            assert sum(sent_home.values()) == bought_in, "a closed table kept ISK"


def cards_are_conserved(session: Session) -> None:
    deck = Counter[str]()
    for *_, events, table in session.commits:
        # The deck is read as a game starts, because house rules may change it before the next is dealt.
        if any(isinstance(event, e.GameStarted) for event in events):
            deck = Counter(declarations.deck(table))
        if any(isinstance(event, DeckShuffled) for event in events):
            assert deck, "the game shuffles cards, so it must declare `deck` and `cards`"
        if table.game:
            cards = Counter(session.game.cards(table.game.state))
            assert cards == deck, f"cards lost: {list(deck - cards)}; cards made: {list(cards - deck)}"
