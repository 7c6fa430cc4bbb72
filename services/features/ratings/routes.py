"""Leaderboards, and each player's ratings."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec import Struct
from msgspec.structs import replace

from engine.messages import MAX_INTEGER, OPERATOR, Malformed
from engine.table.hosting import registry
from events.store.omissions import Omissions, from_first
from services.features.accounts import labels
from services.features.accounts.callers import actor_id
from services.features.history import history, results
from services.features.ratings import changes, ratings
from services.features.ratings.changes import Counting, RatedGame
from services.features.ratings.ratings import Skill, Subject
from services.platform.context import Context
from services.platform.http.gaps import Gap, Losses, separate
from services.platform.http.json_io import reply
from services.platform.http.openapi import described
from services.platform.http.paging import Page
from services.platform.http.parameters import DEFAULT_PAGE, PageLimit
from services.platform.http.requests import context_of, known_id

router = APIRouter(prefix="/v1", tags=["ratings"])


class Leader(Struct, frozen=True):
    """Leaders are ranked by `cautious`, which is their `rating` less twice its `deviation`."""

    player: str
    name: str
    bot: bool
    rating: int
    games: int
    deviation: int
    cautious: int


class RatingChange(Struct, frozen=True):
    at: int
    rating: int


class Rating(Struct, frozen=True):
    """A player's record at one game. `history` has the rating after each of their latest games.

    For anyone but the player and the operator, `history` leaves out unlisted games, and `wins`, `draws` and
    `losses` count only the games in it. `rating` and `games` always count them all.
    """

    game: str
    rating: int
    deviation: int
    provisional: bool
    games: int
    wins: int
    draws: int
    losses: int
    history: Sequence[RatingChange]


class Ratings(Struct, frozen=True, omit_defaults=True):
    """A player's ratings. If `partial`, some of the service's storage is down, and some may be missing.

    `lost` marks the games that are left out of a public `history` because their records can't be read.
    `changes` has the rating before and after the games in each `history`. Given a `table`, `counting` says
    whether its game has counted for this player. It is absent if that game hasn't ended.
    """

    items: Sequence[Rating]
    partial: bool = False
    lost: tuple[Gap, ...] = ()
    changes: tuple[RatedGame, ...] = ()
    counting: Counting | None = None


@router.get("/leaderboard", **described(Page[Leader]))
async def leaderboard(
    request: Request,
    game: Annotated[str, Query(max_length=64)],
    cursor: Annotated[str, Query(pattern=r"^\d{0,9}$", description="the `next` of the page before")] = "",
    limit: PageLimit = DEFAULT_PAGE,
) -> Response:
    """The best players, of those with five rated games.

    Banned and erased players are left out, so a page may be short.
    """
    context, game, skip = context_of(request), registry.offered(game).id, int(cursor or 0)
    omissions, losses = Omissions(context.database), Losses(context.reader)

    with omissions:
        found = await ratings.leaders(context.database, game, skip, limit + 1)
        read, lost = separate(
            await omissions.read_each(
                found[:limit], lambda id: losses.or_gap(context.wallets.read(id), Gap("wallet", player=id))
            )
        )
        wallets = [one.state for one in read]
        skills = await ratings.skills(context.database, [Subject(game, wallet.id) for wallet in wallets])
        people = await labels.of(context, [wallet.id for wallet in wallets])
        items = [
            Leader(
                wallet.id,
                people.name(wallet.id),
                wallet.automated,
                one.rating,
                one.games,
                one.deviation,
                one.cautious,
            )
            for wallet, one in zip(wallets, (skill.estimate for skill in skills.values()), strict=True)
            if not (wallet.banned or wallet.erased)
        ]
        return reply(Page(items, str(skip + limit) if len(found) > limit else None, omissions.any, lost))
    await from_first(context.database, context.clock.read)  # it raises if no other shard is up either
    return reply(Page([], None, partial=True))


@router.get("/players/{id}/ratings", **described(Ratings, errors=[404], token="optional"))
async def player_ratings(
    request: Request,
    id: str,
    table: Annotated[str | None, Query(max_length=64, description="Only one game, at this table")] = None,
    game: Annotated[
        int | None, Query(ge=1, le=MAX_INTEGER, description="With `table`. Default: its last finished game")
    ] = None,
) -> Response:
    """A player's rating at each game that they have played at a rated table."""
    context = context_of(request)
    who = await actor_id(request)
    wallet = context.wallets.read(known_id("player", id))  # it raises if there is no such player
    await Losses(context.reader).or_gap(wallet, Gap("wallet"), must_exist=False)
    if table is not None:
        return reply(await _at_table(context, id, known_id("table", table), game))
    if game is not None:
        raise Malformed("invalid_request", "`game` is a game's number at a table, so it needs `table`.")
    omissions, subjects = Omissions(context.database), [Subject(one.id, id) for one in registry.games()]
    skills = {}
    with omissions:
        skills = await ratings.skills(context.database, subjects)
    shown, lost = skills, tuple[Gap, ...]()
    if who not in (id, OPERATOR):
        moments = [point.at for one in skills.values() for point in one.history]
        public, lost = separate(await history.public_games_at(context, id, moments, omissions))
        shown = {subject: ratings.limited_to(public, subject, one) for subject, one in skills.items()}
    return reply(replace(summarised(skills, shown), partial=omissions.any, lost=lost))


async def _at_table(context: Context, player: str, table_id: str, number: int | None) -> Ratings:
    """A player's rating at a table's game, with a history of just one game there.

    Whoever has a table's id may read its results, so this answers for an unlisted table too.
    """
    table = (await context.tables.read(table_id)).state
    subject, result = Subject(table.settings.game, player), table.last_result
    if number is not None and number != table.games_finished:
        result = await results.of_game(context, table_id, number) if number < table.games_finished else None
    if result and player in (result.ranks or ()):
        fields = await ratings.fields_for(context.database, result)
        skills = {subject: ratings.skill_in(fields, subject)}
    else:
        fields, skills = {}, await ratings.skills(context.database, [subject])
    shown = {subject: ratings.limited_to([result] if result else [], subject, skills[subject])}
    return replace(summarised(skills, shown), counting=result and changes.counting(result, player, fields))


def summarised(skills: Mapping[Subject, Skill], shown: Mapping[Subject, Skill]) -> Ratings:
    """`shown` has each skill with only the games that the caller may know of."""
    items = [
        Rating(
            game=subject.game,
            rating=one.estimate.rating,
            deviation=one.estimate.deviation,
            provisional=one.estimate.is_provisional,
            games=one.games,
            wins=shown[subject].wins,
            draws=shown[subject].draws,
            losses=shown[subject].losses,
            history=[RatingChange(point.at, point.rating) for point in shown[subject].history],
        )
        for subject, one in skills.items()
        if one.games
    ]
    known = {(one.game, point.at) for one in items for point in one.history}
    every = (one for subject, skill in skills.items() for one in changes.in_history(subject.game, skill))
    return Ratings(items, changes=tuple(one for one in every if (one.game, one.at) in known))
