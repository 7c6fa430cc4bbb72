"""Parameters that several routes take."""

from contextlib import suppress
from typing import Annotated, Literal

from fastapi import Header, Query
from msgspec.structs import replace
from pydantic import BeforeValidator, WithJsonSchema

from engine.messages import MAX_INTEGER, Command, Malformed
from services.platform.formats import moments


def _as_utf8(header: str) -> str:
    """A header decoded as UTF-8.

    Headers arrive read as Latin-1, but a key must equal the same `id` in a UTF-8 body.
    """
    with suppress(UnicodeError):
        return header.encode("latin-1").decode()
    return header


LONGEST_WAIT_MS = 60_000

WaitMs = Annotated[int, Query(ge=0, le=LONGEST_WAIT_MS, description="If there are none yet")]
Seq = Annotated[int, Query(ge=0, le=MAX_INTEGER, description="A record's number")]
RecordLimit = Annotated[int, Query(ge=1, le=1000)]
PageLimit = Annotated[int, Query(ge=1, le=200)]
Cursor = Annotated[str, Query(pattern="^[0-9a-f:]{0,80}$", description="the `next` of the page before")]
Moment = Annotated[
    int | None,
    Query(description="Milliseconds since the epoch, or an ISO 8601 date or time"),
    BeforeValidator(lambda given: moments.parse(str(given))),
    WithJsonSchema(
        {"anyOf": [{"type": "integer", "minimum": 0, "maximum": MAX_INTEGER}, {"type": "string"}]}
    ),
]
Format = Annotated[Literal["json", "csv"], Query(description="`csv` gives the whole range in one download")]
IdempotencyKey = Annotated[
    str | None,
    Header(alias="Idempotency-Key", min_length=1, max_length=64, description="Means the same as `id`"),
    BeforeValidator(_as_utf8),
]

DEFAULT_PAGE = 50
DEFAULT_RECORDS = 1000


def with_key(command: Command, key: str | None) -> Command:
    if key is not None and command.id not in (None, key):
        raise Malformed("invalid_request", "`id` and the Idempotency-Key header differ.")
    return command if key is None else replace(command, id=key)


def moment_in(field: str, given: int | str) -> int:
    """The time in a body's field, which is in milliseconds since the epoch or in ISO 8601."""
    try:
        return moments.parse(str(given))
    except ValueError as error:
        raise Malformed("invalid_request", f"`{field}` can't be read: {error}.") from None
