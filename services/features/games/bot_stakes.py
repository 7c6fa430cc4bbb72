"""Limits what a game with one of the house's bots may cost.

A bot's stack is new ISK, which a person can win. The limits are the service's and not the table's rules, so
they have no part in verifying a log. Throughout, `cap` is the operator's setting, or None for the defaults.
"""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from engine.game import AnyGame, GameOptions
from engine.messages import Command, Decision, Level, Order, Refusal
from engine.table import Inputs, Table, deciding
from engine.table.commands import AddBot
from engine.table.house_rules import merging
from engine.table.house_rules.commands import ProposeRules
from services.features.games import stakes
from services.platform.context import Context
from services.platform.orders import Decider

_MOST_OUTCOMES = 64  # how many sets of options from open proposals are priced, since each takes time


class _Price(NamedTuple):
    """What a game costs one player: the `entry` fee, and the most that they can pay `in_all`."""

    entry: int
    in_all: int
    unusual_entry: int
    """Equal to `entry` if the options are unusual, or else 0. Such options can defeat a bot's strategy."""


def levels(game: AnyGame) -> list[Level]:
    """The levels of bot that a game has, with its best last."""
    return ["random", "strong"] if game.strong_bot else ["random"]


def max_stakes(game: AnyGame, cap: int | None) -> dict[Level, int]:
    """The highest entry fee at which each of the game's levels of bot will play."""
    return {level: _limit(game, level, cap).entry for level in levels(game)}


def check_options(game: AnyGame, options: dict[str, Any], cap: int | None) -> Refusal | None:
    """Refuses a new table's options, if even the game's best bot may not sit there."""
    level = levels(game)[-1]
    return _check_prices([_price(game, options)], level, _limit(game, level, cap))


def check(table: Table, command: Command, cap: int | None) -> Refusal | None:
    """Refuses `add_bot` if the table's games cost too much, or would if its open proposals passed."""
    if not isinstance(command, AddBot) or table.exhibition:
        return None
    level = _played_as(table.rules, command.level)
    return _check_prices(_possible_prices(table), level, _limit(table.rules, level, cap))


def decider(context: Context) -> Decider:
    """The table's rules with this service's limit. Use it for orders that may add a bot or raise a price."""
    return partial(decide, cap=context.settings.max_bot_stake)


def decide(table: Table, order: Order, inputs: Inputs, cap: int | None) -> Decision[Table] | Refusal:
    """Decides by the table's rules, but refuses a bot at a costly table, or a high price at a bot's table."""
    if refusal := check(table, order.command, cap):
        if not (order.funds and order.funds.bot):
            return refusal
        # The ISK has left the bot's wallet already, so the refusal must be logged to get it refunded.
        order = replace(order, funds=replace(order.funds, bot=replace(order.funds.bot, capped=True)))
    decision = deciding.decide(table, order, inputs)
    if isinstance(order.command, ProposeRules) and not isinstance(decision, Refusal):
        return _check_proposals(decision.state, cap) or decision
    return decision


def _check_proposals(table: Table, cap: int | None) -> Refusal | None:
    """Refuses a proposal that would raise the price past both the seated bots' limit and today's price."""
    seated = {_played_as(table.rules, seat.bot) for seat in table.seats.values() if seat.bot}
    if table.exhibition or not seated:
        return None
    level: Level = "random" if "random" in seated else "strong"
    limit, now = _limit(table.rules, level, cap), _price(table.rules, table.settings.options)
    return _check_prices(_possible_prices(table), level, _highest(limit, now))


def _check_prices(prices: Iterable[_Price], level: Level, limit: _Price) -> Refusal | None:
    found = list(islice(prices, _MOST_OUTCOMES + 1))
    highest, bot = _highest(*found), f"A {level} bot plays only games that"
    if highest.entry > limit.entry:
        return Refusal("stakes_too_high", f"{bot} cost up to {limit.entry:,} ISK to enter.")
    if highest.in_all > limit.in_all:
        return Refusal("stakes_too_high", f"{bot} can cost a player up to {limit.in_all:,} ISK in all.")
    if highest.unusual_entry > limit.unusual_entry:
        most = f"{limit.unusual_entry:,} ISK"
        return Refusal("stakes_too_high", f"Above {most}, a {level} bot plays only with the usual options.")
    if len(found) > _MOST_OUTCOMES:
        return Refusal("too_many_proposals", "Too many proposals are open for a table with bots.")
    return None


def _played_as(game: AnyGame, level: Level | None) -> Level:
    """The level at which a bot really plays. In a game with no strategy, a "strong" bot is random."""
    return "random" if level == "random" or not game.strong_bot else "strong"


@cache
def _limit(game: AnyGame, level: Level, cap: int | None) -> _Price:
    """The highest price at which this level of bot will play. The total may grow only with the stake."""
    usual = _highest(_price(game, {}), _price(game, stakes.options_for(game, None)))
    by_default = usual.entry if level == "random" else max(usual.entry, *stakes.on_offer(game))
    entry = by_default if cap is None else cap
    in_proportion = usual.in_all * entry // usual.entry if usual.entry else entry
    return _Price(entry, max(usual.in_all, in_proportion), usual.entry if cap is None else cap)


def _possible_prices(table: Table) -> Iterator[_Price]:
    """The table's price now, and after any of its open proposals pass, in any order."""
    yield _price(table.rules, table.settings.options)
    outcomes = [table.settings.options]
    for options in outcomes:  # the loop appends to this list
        for proposal in table.book.proposals:
            if (after := merging.applied(table, options, proposal)) not in outcomes:
                try:
                    yield _price(table.rules, after)
                except msgspec.ValidationError:
                    continue  # the rules would reject these options
                outcomes.append(after)


def _price(game: AnyGame, options: dict[str, Any]) -> _Price:
    chosen = msgspec.convert(options, game.options)
    entry = game.entry_fee(chosen)
    return _Price(entry, (game.max_cost or game.entry_fee)(chosen), 0 if _are_usual(game, chosen) else entry)


def _are_usual(game: AnyGame, chosen: GameOptions) -> bool:
    """Whether the options, apart from the stake, are the game's defaults or those of its quick games."""
    stake = {game.stake_option: getattr(chosen, game.stake_option)} if game.stake_option else {}
    return any(
        chosen == msgspec.convert({**usual, **stake}, game.options) for usual in ({}, game.short_options)
    )


def _highest(*prices: _Price) -> _Price:
    return _Price(*map(max, zip(*prices, strict=True)))
