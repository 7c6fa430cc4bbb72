"""Movements of ISK between wallets, stacks and Escrow, in words."""

from engine.story import Line, Who, isk, say
from engine.table import events as e
from engine.table.state import Table
from engine.table.words.seats import name_of

MoneyEvent = e.EscrowPaid | e.EscrowRolledOver | e.EscrowRefunded | e.StackToppedUp | e.BuyInRejected


def tell(table: Table, event: MoneyEvent, who: Who) -> Line:
    match event:
        case e.EscrowPaid(seat, _, amount):
            stack = isk(table.seats[seat].stack + amount)
            return say(
                "money", "{} is paid {} from Escrow, for a stack of {}.", who(seat), isk(amount), stack
            )
        case e.EscrowRolledOver(amount):
            return say("money", "The Escrow of {} rolls over to the next game.", isk(amount))
        case e.EscrowRefunded(seat, player, amount):
            home = "wallet" if seat is None else "stack"
            return say(
                "money", "{} of Escrow goes back to {}'s {}.", isk(amount), name_of(table, player), home
            )

        case e.StackToppedUp(seat, _, amount):
            stack = isk(table.seats[seat].stack + amount)
            return say("money", "{} tops up by {}, for a stack of {}.", who(seat), isk(amount), stack)
        case e.BuyInRejected(player, amount, _, _, detail):
            return say(
                "money", '{} goes back to {}, who is told: "{}"', isk(amount), name_of(table, player), detail
            )


def escrow_funded(table: Table, event: e.EscrowFunded, who: Who) -> Line:
    template = "{} pays {} into Escrow, which now holds {}."
    return say("money", template, who(event.seat), isk(event.amount), isk(table.escrow + event.amount))
