"""The journal and the operator's log as types of stream. A service has one of each."""

from collections.abc import Sequence

from engine import operator_log
from engine.journal import events as e
from engine.journal import state
from engine.journal.state import Journal
from engine.messages import Event
from engine.operator_log import GamesAnnulled, OperatorLog
from services.platform.commit import codec
from services.platform.commit.stream_type import StreamType

_JOURNAL_VOCABULARY = codec.vocabulary(e.ALL)
_OPERATOR_VOCABULARY = codec.vocabulary(operator_log.ALL)


def annulment_key(key: str) -> str:
    return f"annulment:{key}"


def _idempotency_keys(events: Sequence[Event]) -> list[str]:
    return [annulment_key(event.key) for event in events if isinstance(event, GamesAnnulled) and event.key]


JOURNALS = StreamType[Journal](
    name="journal",
    beginnings=frozenset({e.JournalRestated.TYPE}),
    vocabulary=lambda _: _JOURNAL_VOCABULARY,
    evolve=state.evolve,
    time_of=lambda journal: journal.at,
    most_behind=8,
    peers=lambda events: {event.entry.stream for event in events if isinstance(event, e.EntryAdded)},
)

OPERATOR_LOGS = StreamType[OperatorLog](
    name="operator",
    beginnings=frozenset(_OPERATOR_VOCABULARY),
    vocabulary=lambda _: _OPERATOR_VOCABULARY,
    evolve=operator_log.evolve,
    time_of=lambda log: log.at,
    idempotency_keys=_idempotency_keys,
)

JOURNAL = JOURNALS.stream("all")
OPERATOR_LOG = OPERATOR_LOGS.stream("log")
