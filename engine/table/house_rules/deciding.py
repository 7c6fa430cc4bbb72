"""Turns a command about house rules into events."""

from typing import Any

from engine.game import Play
from engine.messages import Order
from engine.table.draft import Draft
from engine.table.house_rules import commands as c
from engine.table.house_rules import dealer, proposals
from engine.table.seats.permissions import require_host, staying


def decide(draft: Draft, order: Order, play: Play[Any]) -> None:
    table, player = draft.table, order.by
    dealer.rule_book(table)  # refuses if the game has no house rules
    match order.command:
        case c.ProposeRules(options):
            proposals.propose(draft, staying(table, player), options)
        case c.WithdrawProposal(id):
            proposals.withdraw(draft, staying(table, player), id)
        case c.AcceptProposal(id):
            proposals.accept(draft, staying(table, player), id)
        case c.Dispute(id):
            proposals.dispute(draft, staying(table, player), id)
        case c.WithdrawDispute(id):
            proposals.withdraw_dispute(draft, staying(table, player), id)
        case c.NameDealer(None) if dealer.may_resign(table, player):
            dealer.resign(draft, play)
        case c.NameDealer(name, chosen):
            require_host(table, player)
            dealer.name(draft, name, chosen)
        case c.Rule(id, answer):
            dealer.extend(draft)
            dealer.rule(draft, dealer.answered(draft, player, id, answer), int(answer), play)
