"""How the match at a tournament's table stands, or how it came out."""

from collections.abc import Sequence

from msgspec import Struct

from engine.messages import UnknownVersion
from engine.tournament.events import Placing, Separator
from engine.tournament.settings import Format
from events.redis.connection import Unavailable
from services.features.accounts import labels
from services.platform.context import Context
from services.platform.errors import NotFound


class MatchPlayer(Struct, frozen=True):
    """`net` is what the player has won less what they have paid in the match. It is only a score."""

    player: str
    name: str
    net: int


class MatchResult(Struct, frozen=True):
    """A tournament's match, after its first `games` games.

    It has no `placings` until the tournament has counted it, and never if the tournament was cancelled first.
    """

    tournament: str
    name: str
    """The tournament's name."""
    format: Format
    round: int
    games: int
    players: Sequence[MatchPlayer]
    placings: Sequence[Placing]
    decided_by: Separator | None
    cancelled: bool


async def at_table(context: Context, table_id: str) -> MatchResult | None:
    """None unless the table belongs to a tournament, and both can be read now."""
    try:
        table = (await context.tables.read(table_id)).state
        if (match := table.match) is None:
            return None
        tournament = (await context.tournaments.read(match.tournament)).state
    except (Unavailable, NotFound, UnknownVersion):
        return None
    people = await labels.of(context, [one.player for one in match.scores])
    rounds = [one for one in tournament.rounds if table_id in one.placings]
    return MatchResult(
        tournament=tournament.id,
        name=tournament.terms.name or "",
        format=tournament.terms.format,
        round=match.round,
        games=table.games_finished,
        players=[MatchPlayer(one.player, people.name(one.player, one.name), one.net) for one in match.scores],
        placings=rounds[0].placings[table_id] if rounds else (),
        decided_by=rounds[0].separators.get(table_id) if rounds else None,
        cancelled=tournament.status == "cancelled",
    )
