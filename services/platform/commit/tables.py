"""Tables as a type of stream: their records, secrets and idempotency keys."""

from collections.abc import Sequence
from functools import cache

from msgspec import Struct, json

from engine import table
from engine.game import AnyGame
from engine.messages import MAX_INTEGER, Commanded, Event, Lane, Private
from engine.table import Table
from engine.table import events as e
from services.platform.commit import codec
from services.platform.commit.stream_type import StreamType

_BEFORE_ANY_GAME = codec.vocabulary(e.ALL)


def command_key(player: str, command_id: str) -> str:
    """The idempotency key of a player's command."""
    return f"{player}:{command_id}"


def opened_through(state: Table) -> int:
    """The last game whose secrets anyone may see."""
    return MAX_INTEGER if state.status == "closed" else state.games_finished


@cache
def _game_vocabulary(game: AnyGame) -> codec.Vocabulary:
    return codec.vocabulary((*e.ALL, *game.events))


def _vocabulary(state: Table | None) -> codec.Vocabulary:
    return _game_vocabulary(state.rules) if state else _BEFORE_ANY_GAME


def _secret_policy(before: Table | None, after: Table, event: Event) -> tuple[str, int]:
    game = (before.games_finished if before else 0) + 1
    if isinstance(event, Commanded):
        return event.by, game
    if isinstance(event, Private):
        return after.dealt.players[event.seat].player, game
    return "", event.game if isinstance(event, e.SeedCommitted) else game


def _idempotency_keys(events: Sequence[Event]) -> list[str]:
    opening, keys = events[0], []
    if isinstance(opening, Commanded):
        if opening.secret and "id" in opening.secret:
            keys.append(command_key(opening.by, opening.secret["id"]))
        if opening.funds:
            keys.append(opening.funds.transfer)
    return keys


def _bots_wallet(events: Sequence[Event]) -> list[str]:
    opening = events[0]
    funds = opening.funds if isinstance(opening, Commanded) else None
    return [f"wallet:{funds.bot.player}"] if funds and funds.bot else []


class _Numbered(Struct):
    number: int = 0


TABLES = StreamType[Table](
    name="table",
    beginnings=frozenset({e.TableCreated.TYPE, e.GameStarted.TYPE}),
    vocabulary=_vocabulary,
    decide=table.decide,
    evolve=table.evolve,
    time_of=lambda state: state.at,
    lanes=tuple(Lane),
    due=table.due,
    secret_policy=_secret_policy,
    idempotency_keys=_idempotency_keys,
    is_finished=lambda state: state.status == "closed" and not (state.outbox or state.owes_a_report),
    ends_finished_play=lambda record: json.decode(record.data, type=_Numbered).number > 1,
    peers=_bots_wallet,
    bulk=lambda state: len(json.encode((state.settings.options, state.book.proposals))),
    is_watched=True,
)
