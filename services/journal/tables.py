"""Tables as a kind of stream: their records, secrets, receipts and indexes."""

from collections.abc import Sequence
from functools import cache

from engine import registry, table
from engine.messages import MAX_INTEGER, Commanded, Event, Lane, Private
from engine.table import Table
from engine.table import events as e
from engine.table.facts import Result
from events.store import Listing
from services.journal import codec
from services.journal.kind import Kind

OPEN_INDEX = "open"

_BEFORE_ANY_GAME = codec.vocabulary(e.ALL)


def command_receipt(player: str, command_id: str) -> str:
    return f"{player}:{command_id}"


def opened_through(state: Table) -> int:
    """The last game whose secrets anyone may see."""
    return MAX_INTEGER if state.status == "closed" else state.games_finished


def lobby_index(game: str | None, status: str | None) -> str:
    return f"lobby:{game or 'any'}:{status or 'open'}"


def made_index(player: str) -> str:
    """Never pruned, since a table forgets a creator who leaves. `OPEN_INDEX` says which are still open."""
    return f"made:{player}"


def results_index(table_id: str) -> str:
    return f"results:{table_id}"


def history_index(player: str, listed: bool) -> str:
    return f"history:{player}" if listed else f"unlisted-history:{player}"


def sortable(number: int) -> str:
    return f"{number:016}"


@cache
def _game_vocabulary(game: registry.AnyGame) -> codec.Vocabulary:
    return codec.vocabulary((*e.ALL, *game.events))


def _vocabulary(state: Table | None) -> codec.Vocabulary:
    return _game_vocabulary(state.rules) if state else _BEFORE_ANY_GAME


def _keeper(before: Table | None, after: Table, event: Event) -> tuple[str, int]:
    game = (before.games_finished if before else 0) + 1
    if isinstance(event, Commanded):
        return event.by, game
    if isinstance(event, Private):
        return after.dealt.players[event.seat].player, game
    return "", event.game if isinstance(event, e.SeedCommitted) else game


def _receipts(events: Sequence[Event]) -> list[str]:
    opening, receipts = events[0], []
    if isinstance(opening, Commanded):
        if opening.secret and "id" in opening.secret:
            receipts.append(command_receipt(opening.by, opening.secret["id"]))
        if opening.funds:
            receipts.append(opening.funds.transfer)
    return receipts


def _listings(before: Table | None, after: Table) -> tuple[Sequence[Listing], Sequence[Listing]]:
    if before and before.status == after.status and before.games_finished == after.games_finished:
        return (), ()
    was, now = in_lobby(before, before.status) if before else set(), in_lobby(after, after.status)
    member = f"{sortable(after.created_at)}:{after.id}"
    if before is None:
        now |= {Listing(made_index(str(after.creator)), member), Listing(OPEN_INDEX, member)}
    elif after.status == "closed":
        was.add(Listing(OPEN_INDEX, member))
    listed = list(now - was)
    if after.last_result and (before is None or before.games_finished < after.games_finished):
        listed += _in_history(after.last_result, after.settings.listed)
    return listed, list(was - now)


def in_lobby(state: Table, status: str) -> set[Listing]:
    """The table's lobby entries when it has this status."""
    if not state.settings.listed:
        return set()
    member = f"{sortable(state.created_at)}:{state.id}"
    statuses = (status,) if status == "closed" else (status, None)
    return {Listing(lobby_index(game, s), member) for game in (state.settings.game, None) for s in statuses}


def _in_history(result: Result, listed: bool) -> list[Listing]:
    member = f"{sortable(result.ended_at)}:{result.table}:{sortable(result.last_seq)}"
    return [
        Listing(results_index(result.table), f"{sortable(result.number)}:{result.last_seq}"),
        *(Listing(history_index(entrant.player, listed), member) for entrant in result.players),
    ]


TABLES = Kind[Table](
    name="table",
    beginnings=frozenset({e.TableCreated.TYPE, e.GameStarted.TYPE}),
    vocabulary=_vocabulary,
    evolve=table.evolve,
    time_of=lambda state: state.at,
    lanes=tuple(Lane),
    due=table.due,
    keeper=_keeper,
    receipts=_receipts,
    listings=_listings,
)
