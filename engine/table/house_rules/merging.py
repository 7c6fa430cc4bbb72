"""Merges proposals that change the same list option, such as the add-on decks in play."""

from typing import Any

from msgspec.structs import replace

from engine.table.house_rules.values import Proposal
from engine.table.state import Table


def additive(table: Table) -> frozenset[str]:
    book = table.rules.rule_book
    return book.additive if book and table.ruleset.merges_proposals else frozenset()


def with_list_changes(table: Table, proposal: Proposal) -> Proposal:
    """Returns the proposal with `drops` and `keeps` filled in, by comparing it with the current options."""
    drops, keeps = {}, {}
    for name in sorted(additive(table) & proposal.options.keys()):
        now, wanted = table.settings.options[name], proposal.options[name]
        if dropped := [item for item in now if item not in wanted]:
            drops[name] = dropped
        if kept := [place for place, item in enumerate(wanted) if item in now]:
            keeps[name] = kept
    return replace(proposal, drops=drops, keeps=keeps)


def applied(table: Table, options: dict[str, Any], proposal: Proposal) -> dict[str, Any]:
    """Returns the options as they would be once the proposal is adopted."""
    after = options | proposal.options
    for name in additive(table) & proposal.options.keys():
        staying = [item for item in options[name] if item not in proposal.drops.get(name, ())]
        after[name] = staying + [item for item in added(proposal, name) if item not in staying]
    return after


def added(proposal: Proposal, name: str) -> list[Any]:
    return [
        item for place, item in enumerate(proposal.options[name]) if place not in proposal.keeps.get(name, ())
    ]
