"""JSON in and out, through msgspec."""

from codecs import BOM_UTF8
from functools import cache
from typing import TypeVar

import msgspec
from fastapi import Request, Response

from engine.messages import Command, Malformed
from engine.registry import AnyGame
from engine.table.commands import FOR_PLAYERS
from services.api.problems import Rejected
from services.journal.codec import any_command

Value = TypeVar("Value")

MAX_BODY_BYTES = 64 * 1024

encode = msgspec.json.Encoder().encode


def reply(value: object, status: int = 200) -> Response:
    return Response(encode(value), status, media_type="application/json")


async def body_of(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise Rejected(413, "too_large", f"A body may have up to {MAX_BODY_BYTES} bytes.")
    return body.removeprefix(BOM_UTF8)


def parse(text: bytes | str, as_type: type[Value]) -> Value:
    return _decoded(text, msgspec.json.Decoder(as_type))


def _decoded(text: bytes | str, decoder: msgspec.json.Decoder[Value]) -> Value:
    try:
        return decoder.decode(text)
    except msgspec.ValidationError as error:
        raise Malformed("invalid_request", f"{error}.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Rejected(400, "invalid_json", f"That isn't valid UTF-8 JSON: {error}.") from None
    except RecursionError:
        raise Rejected(400, "invalid_json", "That JSON is nested too deeply.") from None


def parse_command(text: bytes | str, game: AnyGame) -> Command:
    try:
        return _decoded(text, _command_decoder(game))
    except Malformed as error:
        if not error.detail.endswith("at `$.type`."):
            raise
        known = ", ".join(command.TYPE for command in _commands(game))
        raise Malformed("unknown_command", f"At this table, `type` is one of: {known}.") from None


def _commands(game: AnyGame) -> tuple[type[Command], ...]:
    return *game.moves, *FOR_PLAYERS


@cache
def _command_decoder(game: AnyGame) -> msgspec.json.Decoder[Command]:
    return msgspec.json.Decoder(any_command(*_commands(game)))
