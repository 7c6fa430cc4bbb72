"""The games on offer, and their rules calculators."""

from functools import cache
from types import GenericAlias
from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response
from msgspec import Raw, Struct

from engine.game import AnyGame, Judge, RuleBook
from engine.messages import Level
from engine.table.hosting import registry
from services.features.games import bot_stakes, decks, stakes
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.requests import context_of, job_of, quota_of
from services.platform.limits.offloading import SHORT_JOBS
from services.web import game_files
from services.web.game_files import look_url

router = APIRouter(prefix="/v1/games", tags=["games"])


class GameOffer(Struct, frozen=True):
    """A game on offer. `options` is a JSON Schema.

    `rules`, `look` and `stylesheet` are paths, if it has such files. `stakes` and `clocks_ms` are the
    choices for quick pairing.
    """

    id: str
    name: str
    version: int
    min_seats: int
    max_seats: int
    default_seats: int
    has_teams: bool
    entry_fee: int
    """With the default options."""
    options: dict[str, Any]
    bots: list[Level]
    max_bot_stakes: dict[Level, int]
    """The highest entry fee at which each level of bot will play."""
    judge: bool
    rules: str | None
    look: str | None
    stylesheet: str | None
    stakes: list[int]
    clocks_ms: list[int]


class GameOffers(Struct, frozen=True):
    items: list[GameOffer]


@router.get("", **described(GameOffers))
async def list_games(request: Request) -> Response:
    """The games that are installed, each with its options, stakes and bots."""
    cap = context_of(request).settings.max_bot_stake
    return reply(GameOffers([_offer(game, cap) for game in registry.games()]))


@cache
def _offer(game: AnyGame, bot_stake_cap: int | None) -> GameOffer:
    schema = msgspec.json.schema(game.options)
    definitions = schema["$defs"]
    options = definitions.pop(schema["$ref"].rpartition("/")[2])
    if definitions:
        options["$defs"] = definitions
    return GameOffer(
        id=game.id,
        name=game.name,
        version=game.version,
        min_seats=game.seats[0],
        max_seats=game.seats[-1],
        default_seats=game.default_seats,
        has_teams=game.teams is not None,
        entry_fee=game.entry_fee(game.options()),
        options=options,
        bots=bot_stakes.levels(game),
        max_bot_stakes=bot_stakes.max_stakes(game, bot_stake_cap),
        judge=game.judge is not None,
        rules=f"/rules/{game.id}" if game_files.rules(game.id) else None,
        look=f"{look_url(game.id)}/look.js" if game_files.script(game.id) else None,
        stylesheet=f"{look_url(game.id)}/look.css" if game_files.stylesheet(game.id) else None,
        stakes=stakes.on_offer(game),
        clocks_ms=sorted(stakes.CLOCKS_MS),
    )


def _add_judge(game: str, judge: Judge) -> None:
    async def ask(request: Request) -> Response:
        """Who wins with these cards. `winners` are positions in the request."""
        question = await body_of(request)
        return reply(judge.ask(parse(question, judge.question)))

    description = described(judge.answer, body=judge.question, costly=True)
    router.post(f"/{game}/judge", name=f"judge_{game}", **description)(ask)


def _add_deck_reader(game: str, book: RuleBook) -> None:
    async def read_deck(request: Request) -> Response:
        """Reads a home-made deck's file, in TOML or JSON, from the body. The reply is its cards."""
        file = await body_of(request)
        job_of(request).suspend()
        return reply(Raw(await SHORT_JOBS.run(quota_of(request).address, decks.read, game, file)))

    cards = GenericAlias(list, book.card)
    router.post(f"/{game}/deck", name=f"read_{game}_deck", **described(cards, body=cards))(read_deck)


for _game in registry.games():
    if _game.judge:
        _add_judge(_game.id, _game.judge)
    if _game.rule_book:
        _add_deck_reader(_game.id, _game.rule_book)
