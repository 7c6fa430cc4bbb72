"""Tournaments as a type of stream."""

from collections.abc import Sequence

from msgspec import json

from engine import tournament
from engine.messages import Commanded, Event, Lane
from engine.tournament import Tournament
from engine.tournament import events as e
from services.platform.commit import codec
from services.platform.commit.stream_type import StreamType
from services.platform.commit.tables import command_key

_VOCABULARY = codec.vocabulary(e.ALL)
_BYTES_PER_LINE = 150  # the approximate size of one entrant or one match, as JSON


def opened_through(state: Tournament) -> int:
    """1 once a tournament has started, which opens its seeds to everyone. Until then, 0."""
    return int(state.status != "open")


def _idempotency_keys(events: Sequence[Event]) -> list[str]:
    if not isinstance(opening := events[0], Commanded):
        return []
    if opening.funds:
        return [opening.funds.transfer]
    return [command_key(opening.by, opening.args["id"])] if "id" in opening.args else []


def _tables(events: Sequence[Event]) -> list[str]:
    return [f"table:{event.table}" for event in events if isinstance(event, e.MatchDecided)]


def _bulk(state: Tournament) -> int:
    lines = len(state.entrants) + sum(len(one.pairings) for one in state.rounds)
    return len(json.encode(state.terms)) + _BYTES_PER_LINE * lines


TOURNAMENTS = StreamType[Tournament](
    name="tournament",
    beginnings=frozenset({e.TournamentCreated.TYPE}),
    vocabulary=lambda _: _VOCABULARY,
    decide=tournament.decide,
    evolve=tournament.evolve,
    time_of=lambda state: state.at,
    lanes=(Lane.CHORE, Lane.TRANSFER),
    due=tournament.due,
    secret_policy=lambda *_: ("", 1),
    idempotency_keys=_idempotency_keys,
    is_finished=lambda state: state.status in ("finished", "cancelled") and not tournament.due(state),
    peers=_tables,
    bulk=_bulk,
)
