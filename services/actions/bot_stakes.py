"""The operator's cap on the stakes at which bots sit. A bot's stack is new ISK, which a person can win."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from engine.messages import Command, Decision, Order, Refusal
from engine.table import Inputs, Table, deciding
from engine.table.commands import AddBot
from engine.table.house_rules.commands import ProposeRules
from engine.table.settings import completed


def check(table: Table, command: Command, most: int | None) -> Refusal | None:
    """Refuses to bring a bot and a stake above the cap together, whichever of them comes second."""
    if most is None or table.exhibition:
        return None
    match command:
        case AddBot():
            changes = [{}, *(proposal.options for proposal in table.book.proposals)]
        case ProposeRules(options) if any(seat.bot for seat in table.seats.values()):
            changes = [options]
        case _:
            return None
    if any(fee > most for fee in _entry_fees(table, changes)):
        return Refusal("stakes_too_high", f"Bots here play only games that cost up to {most} ISK to enter.")
    return None


def decide(table: Table, order: Order, inputs: Inputs, most: int) -> Decision[Table] | Refusal:
    """Decides under the cap. A bot's ISK that has left its wallet must be turned away in the log."""
    if refusal := check(table, order.command, most):
        if not (order.funds and order.funds.bot):
            return refusal
        order = replace(order, funds=replace(order.funds, bot=replace(order.funds.bot, capped=True)))
    return deciding.decide(table, order, inputs)


def _entry_fees(table: Table, changes: list[dict[str, Any]]) -> Iterator[int]:
    for change in changes:
        with suppress(Refusal):  # the rules will refuse it themselves
            settings = completed(
                replace(table.settings, options=table.settings.options | change), table.rules
            )
            yield replace(table, settings=settings).entry_fee
