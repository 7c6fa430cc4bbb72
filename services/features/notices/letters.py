"""Letters: notices on their way from a commit to a player, as they wait in the outbox."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec import Struct, json

from engine.messages import Decision, Event
from events.log.record import Commit
from services.features.notices.notices import Kind, News
from services.platform.commit.projection import Outbox
from services.platform.commit.stream_type import State, StreamType

_CAUSE_DIGITS = 12


class Draft(NamedTuple):
    """What one commit has to tell one player."""

    player: str
    kind: Kind
    text: str
    table: str = ""
    tournament: str = ""
    is_routine: bool = False
    """Whether the news is no surprise to a player who is connected to `table`, and so can be spared them."""
    game: int = 0
    """With no `player`: the number of the game at `table` whose players are to be told."""


class Letter(Struct, frozen=True, array_like=True):
    news: News
    player: str
    is_routine: bool
    game: int


decode = json.Decoder(Letter).decode


def outbox(
    source: StreamType[State],
    causes: Iterable[type[Event]],
    drafts: Callable[[State, Decision[State]], Iterable[Draft]],
) -> Outbox[State]:
    """The letters of one type of stream. `drafts` must have at most one for each player."""

    def messages(before: State, decision: Decision[State], commit: Commit) -> Iterable[str]:
        last = commit[-1].public
        for one in drafts(before, decision):
            news = News(last.at, last.hash[:_CAUSE_DIGITS], one.kind, one.text, one.table, one.tournament)
            yield json.encode(Letter(news, one.player, one.is_routine, one.game)).decode()

    return Outbox(source=source, name="notices", causes=frozenset(causes), messages=messages)


def merged(drafts: Iterable[Draft]) -> Iterable[Draft]:
    """Joins each player's drafts into one. The last that isn't routine gives it its kind."""
    by_player: dict[str, Draft] = {}
    for draft in drafts:
        if earlier := by_player.get(draft.player):
            main = earlier if draft.is_routine else draft
            by_player[draft.player] = main._replace(text=f"{earlier.text} {draft.text}")
        else:
            by_player[draft.player] = draft
    return by_player.values()


def isk(amount: int) -> str:
    return f"{amount:,} ISK"


def quoted(name: str | None) -> str:
    return f"“{name}”"
