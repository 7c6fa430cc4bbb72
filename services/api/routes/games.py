"""The games on offer, and their rules calculators."""

from types import GenericAlias
from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response
from msgspec import Struct

from engine import registry
from engine.game import RuleBook
from engine.registry import AnyGame
from services.api.http.json_io import body_of, parse, reply
from services.api.openapi import described

router = APIRouter(prefix="/v1/games", tags=["games"])


class GameOffer(Struct, frozen=True):
    """`options` is a JSON Schema."""

    id: str
    name: str
    version: int
    min_seats: int
    max_seats: int
    default_seats: int
    options: dict[str, Any]


class GameOffers(Struct, frozen=True):
    items: list[GameOffer]


@router.get("", **described(GameOffers))
async def list_games() -> Response:
    return reply(GameOffers([_offer(game) for game in registry.games()]))


def _offer(game: AnyGame) -> GameOffer:
    schema = msgspec.json.schema(game.options)
    definitions = schema["$defs"]
    options = definitions.pop(schema["$ref"].rpartition("/")[2])
    if definitions:
        options["$defs"] = definitions
    return GameOffer(
        game.id, game.name, game.version, game.seats[0], game.seats[-1], game.default_seats, options
    )


def _add_judge(game: AnyGame) -> None:
    async def judge(request: Request) -> Response:
        """Who wins with these cards. `winners` are positions in the request."""
        return reply(game.judge.ask(parse(await body_of(request), game.judge.question)))

    description = described(game.judge.answer, body=game.judge.question)
    router.post(f"/{game.id}/judge", name=f"judge_{game.id}", **description)(judge)


def _add_deck_reader(game: str, book: RuleBook) -> None:
    async def read_deck(request: Request) -> Response:
        """The body is a home-made deck's file, in TOML or JSON. The reply is its cards."""
        return reply(book.read_deck(await body_of(request)))

    cards = GenericAlias(list, book.card)
    router.post(f"/{game}/deck", name=f"read_{game}_deck", **described(cards, body=cards))(read_deck)


for _game in registry.games():
    _add_judge(_game)
    if _game.rule_book:
        _add_deck_reader(_game.id, _game.rule_book)
