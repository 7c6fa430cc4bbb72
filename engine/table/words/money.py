"""Movements of ISK between wallets, stacks and Escrow, in words."""

from engine.story import Filling, Line, Who, isk, say
from engine.table import events as e
from engine.table.state import Table
from engine.table.words.cast import Cast
from engine.table.words.seats import name_of

MoneyEvent = e.EscrowPaid | e.EscrowRolledOver | e.EscrowRefunded | e.StackToppedUp | e.BuyInRejected


def tell(table: Table, event: MoneyEvent, who: Cast) -> Line:
    match event:
        case e.EscrowPaid(seat, _, amount) if table.match:
            return say("money", "{} takes {} from Escrow, for the score only.", who(seat), f"{amount:,}")
        case e.EscrowRefunded(_, player, amount) if table.match:
            return say("money", "{} takes back {} from Escrow.", name_of(table, player, who), f"{amount:,}")

        case e.EscrowPaid(seat, _, amount):
            stack = isk(table.seats[seat].stack + amount)
            return say(
                "money", "{} is paid {} from Escrow, for a stack of {}.", who(seat), isk(amount), stack
            )
        case e.EscrowRolledOver(amount):
            return say("money", "The Escrow of {} rolls over to the next game.", worth(table, amount))
        case e.EscrowRefunded(seat, player, amount):
            home = "wallet" if seat is None else "stack"
            return say(
                "money", "{} of Escrow goes back to {}'s {}.", isk(amount), name_of(table, player, who), home
            )

        case e.StackToppedUp(seat, _, amount):
            stack = isk(table.seats[seat].stack + amount)
            return say("money", "{} tops up by {}, for a stack of {}.", who(seat), isk(amount), stack)
        case e.BuyInRejected(player, amount, _, _, detail):
            return say(
                "money",
                '{} goes back to {}, who is told: "{}"',
                isk(amount),
                name_of(table, player, who),
                detail,
            )


def worth(table: Table, amount: int) -> Filling:
    """An amount at this table. At a tournament's table it is only a score, so it isn't called ISK."""
    return f"{amount:,}" if table.match else isk(amount)


def escrow_funded(table: Table, event: e.EscrowFunded, who: Who) -> Line:
    if table.match:
        template = "{} puts {} into Escrow, for the score only. It now holds {}."
        return say(
            "money", template, who(event.seat), f"{event.amount:,}", f"{table.escrow + event.amount:,}"
        )
    template = "{} pays {} into Escrow, which now holds {}."
    return say("money", template, who(event.seat), isk(event.amount), isk(table.escrow + event.amount))
