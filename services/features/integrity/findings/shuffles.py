"""Flags decks whose shuffles aren't uniform. A deck is all the shuffles of one size in one game."""

import sqlite3
from collections.abc import Iterator
from itertools import islice
from math import comb, exp, lgamma, log
from typing import NamedTuple

from msgspec import json

from services.features.integrity.findings.deck_tally import DeckTally, Oddity
from services.features.integrity.findings.finding import MOST_EXAMPLES, Finding, GameId, Screened

FALSE_ALARM_RATE = 0.001
"""The most that the chance of any finding can be, in a report on fair shuffles."""

_DECKS_SHOWN = 6

_DECKS = """
    SELECT game, size FROM shuffles WHERE size > 1
    GROUP BY 1, 2 HAVING count(*) > 1 ORDER BY count(*) DESC, 1, 2
"""
_SHUFFLES = "SELECT table_id, number, cards FROM shuffles WHERE game = ? AND size = ? ORDER BY rowid"
_COMMONEST_ORDER = """
    SELECT cards, count(*) FROM shuffles WHERE game = ? AND size = ? GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 1
"""


class TestedDeck(NamedTuple):
    game: str
    tally: DeckTally
    p_value: float
    is_biased: bool
    biased_cell: tuple[int, int] | None
    """The card's rank and the position, if the deck was flagged for one of each."""


def screen(scratch: sqlite3.Connection) -> tuple[Screened, list[TestedDeck]]:
    """Also returns the most used decks, for charts."""
    decks, shown = scratch.execute(_DECKS).fetchall(), list[TestedDeck]()
    screened = Screened("biased_shuffle", len(decks), FALSE_ALARM_RATE / max(len(decks), 1), [])
    for game, size in decks:
        tally = DeckTally(size)
        for _, deck in _shuffles(scratch, game, size):
            tally.add(deck)
        repeat, repeated = _repeat(scratch, game, tally)
        oddities = [*tally.oddities(), repeat]
        oddest = min(oddities, key=lambda one: one.p_value)
        p_value = min(1.0, oddest.p_value * len(oddities))
        if is_biased := p_value <= screened.threshold:
            examples = _examples(scratch, game, size, oddest, repeated if oddest is repeat else None)
            summary = f"In {tally.shuffles:,} shuffles of {size} cards in {game}, {oddest.words}."
            screened.findings.append(
                Finding(
                    kind="biased_shuffle",
                    summary=summary,
                    p_value=p_value,
                    trials=tally.shuffles,
                    examples=tuple(islice(examples, MOST_EXAMPLES)),
                )
            )
        if len(shown) < _DECKS_SHOWN:
            shown.append(TestedDeck(game, tally, p_value, is_biased, oddest.cell if is_biased else None))
    return screened, shown


def _shuffles(scratch: sqlite3.Connection, game: str, size: int) -> Iterator[tuple[GameId, list[str]]]:
    for table, number, cards in scratch.execute(_SHUFFLES, [game, size]):
        yield GameId(table, number), json.decode(cards)


def _repeat(scratch: sqlite3.Connection, game: str, tally: DeckTally) -> tuple[Oddity, list[str]]:
    """Tests whether one order came up again, as it would if a seed were reused. Returns that order too."""
    cards, times = scratch.execute(_COMMONEST_ORDER, [game, tally.size]).fetchone()
    deck = json.decode(cards)
    log_orders = lgamma(len(deck) + 1) - sum(lgamma(deck.count(card) + 1) for card in set(deck))
    # The chance that some `times` of the shuffles all agree, at most.
    log_chance = log(comb(tally.shuffles, times)) - (times - 1) * log_orders
    return Oddity(exp(min(0.0, log_chance)), f"the very same order came up {times:,} times"), deck


def _examples(
    scratch: sqlite3.Connection, game: str, size: int, oddity: Oddity, repeated: list[str] | None
) -> Iterator[GameId]:
    """The games that show the oddity. If it lies in no single game, any will do."""
    tally = DeckTally(size)
    for id, deck in _shuffles(scratch, game, size):
        positions = tally.add(deck)
        if repeated in (None, deck) and not (oddity.cell and positions[oddity.cell[0]] != oddity.cell[1]):
            yield id
