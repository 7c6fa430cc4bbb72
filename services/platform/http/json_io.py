"""JSON in and out, through msgspec."""

import asyncio
import re
from codecs import BOM_UTF8
from contextlib import suppress
from functools import cache
from itertools import accumulate
from typing import TypeVar

import msgspec
from fastapi import Request, Response

from engine.game import AnyGame
from engine.messages import Command, Malformed
from engine.table import retired
from engine.table.commands import FOR_OPERATOR, FOR_PLAYERS
from engine.validation import explained
from events.store.pacing import pace
from services.platform.commit.codec import any_command
from services.platform.errors import Rejected
from services.platform.http.requests import job_of

Value = TypeVar("Value")

MAX_BODY_BYTES = 64 * 1024
MAX_DEPTH = 64
BODY_WITHIN_S = 10
COSTLY_BYTES = 2048
"""Parsing a larger body or frame is paced, like other costly work."""

_NO_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[^][{}"]+', re.DOTALL)

encode = msgspec.json.Encoder().encode


class _EntropyProbe(msgspec.Struct):
    type: str
    entropy: msgspec.Raw = msgspec.Raw()


def reply(value: object, status: int = 200) -> Response:
    return Response(encode(value), status, media_type="application/json")


async def body_of(request: Request) -> bytes:
    # The HTTP parser has checked that this is a number.
    _require_small(int(request.headers.get("content-length", 0)))
    job = job_of(request)
    was_costly = job.slot is not None
    # Free the slot while waiting for the body, since the client may be slow or need it elsewhere.
    job.suspend()
    body = b""
    try:
        async with asyncio.timeout(BODY_WITHIN_S):
            async for chunk in request.stream():
                body += chunk
                _require_small(len(body))
    except TimeoutError:
        raise Rejected(408, "body_timeout", f"A body must arrive within {BODY_WITHIN_S} s.") from None
    if was_costly or len(body) > COSTLY_BYTES:
        await pace()
    return body.removeprefix(BOM_UTF8)


def _require_small(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise Rejected(413, "too_large", f"A body may have up to {MAX_BODY_BYTES} bytes.")


def _is_too_deep(json: bytes | str) -> bool:
    text = json if isinstance(json, str) else json.decode("latin-1")
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return False
    steps = (1 if bracket in "[{" else -1 for bracket in _NO_BRACKET.sub("", text))
    return any(depth > MAX_DEPTH for depth in accumulate(steps))


def parse(text: bytes | str, as_type: type[Value]) -> Value:
    return _decoded(text, msgspec.json.Decoder(as_type))


def _decoded(text: bytes | str, decoder: msgspec.json.Decoder[Value]) -> Value:
    if len(text) > 2 * MAX_DEPTH and _is_too_deep(text):
        raise Rejected(400, "invalid_json", f"That JSON is nested too deeply: over {MAX_DEPTH} levels.")
    try:
        return decoder.decode(text)
    except msgspec.ValidationError as error:
        detail = explained(error)
        raise Malformed("invalid_request", f"{detail[0].upper()}{detail[1:]}.") from error
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Rejected(400, "invalid_json", f"That isn't valid UTF-8 JSON: {error}.") from None


def parse_command(text: bytes | str, game: AnyGame) -> Command:
    try:
        return _decoded(text, _command_decoder(game))
    except Malformed as error:
        _refuse_open_entropy(text)
        if not str(error.__cause__).endswith("at `$.type`"):
            raise
        known = ", ".join(command.TYPE for command in _commands(game))
        raise Malformed("unknown_command", f"At this table, `type` is one of: {known}.") from None


def _refuse_open_entropy(text: bytes | str) -> None:
    """Refuses `set_entropy`, and `entropy` in `sit`, with a message that names `commit_entropy`."""
    with suppress(msgspec.DecodeError, UnicodeError):
        sent = msgspec.json.decode(text, type=_EntropyProbe)
        if sent.type == retired.SetEntropy.TYPE or (sent.type == retired.Sit.TYPE and sent.entropy):
            raise retired.refusal(sent.type) from None


def _commands(game: AnyGame) -> tuple[type[Command], ...]:
    return *game.moves, *FOR_PLAYERS, *FOR_OPERATOR


@cache
def _command_decoder(game: AnyGame) -> msgspec.json.Decoder[Command]:
    return msgspec.json.Decoder(any_command(*_commands(game)))
