"""Whose labels are needed to show a table, and what the table itself is called."""

from collections.abc import Iterable, Iterator

from engine.messages import Event
from engine.table import events as e
from engine.table import hooks
from engine.table.labels import Labels
from engine.table.state import Table
from engine.table.values import Seat

ARRIVALS: frozenset[type[Event]] = frozenset({e.PlayerSeated, *hooks.ARRIVALS})
"""The events that bring someone to a table who may not have appeared at it before."""


def people_at(table: Table) -> set[str]:
    """The ids of everyone who can appear in the table's view, or in the story of its next event."""
    bots = {seat.player for seat in _seats(table) if seat.bot}
    ids = {seat.player for seat in _seats(table)}
    ids.update(one.player for one in (table.last_result.players if table.last_result else ()))
    ids.update(one.player for one in (table.match.scores if table.match else ()))
    if table.book.dealer:
        ids.add(table.book.dealer.player)
    if table.ruleset.may_be_named_after_players:
        ids.update(filter(None, (table.creator, table.maker)), table.settings.invited or ())
    return ids - bots


def _seats(table: Table) -> Iterator[Seat]:
    yield from table.seats.values()
    yield from table.game.players.values() if table.game else ()


def arrivals(events: Iterable[Event]) -> Iterator[str]:
    """The ids of the people whom these events bring to a table, or state to be there."""
    for event in events:
        match event:
            case e.PlayerSeated(player=player, bot=None):
                yield player
            case e.GameStarted(table=standing):
                yield from (seat.player for seat in standing.seats if not seat.bot)
                yield from (
                    one.player for one in (standing.last_result.players if standing.last_result else ())
                )
                yield from (one.player for one in (standing.match.scores if standing.match else ()))
                if standing.book and standing.book.dealer:
                    yield standing.book.dealer.player
            case _ if dealer := hooks.dealer_named_by(event):
                yield dealer


def table_name(table: Table, labels: Labels) -> str:
    """An earlier release named tables after their players, so such a name goes when one of them is erased."""
    if table.ruleset.may_be_named_after_players and labels.has_an_erased_player:
        return table.rules.name
    return table.settings.name or ""
