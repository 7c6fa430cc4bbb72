"""Parameters that several routes take."""

from contextlib import suppress
from typing import Annotated

from fastapi import Header, Query
from pydantic import BeforeValidator

from engine.messages import MAX_INTEGER


def _as_utf8(header: str) -> str:
    """A header decoded as UTF-8.

    Headers arrive read as Latin-1, but a key must equal the same `id` in a UTF-8 body.
    """
    with suppress(UnicodeError):
        return header.encode("latin-1").decode()
    return header


Seq = Annotated[int, Query(ge=0, le=MAX_INTEGER, description="A record's number")]
RecordLimit = Annotated[int, Query(ge=1, le=1000)]
PageLimit = Annotated[int, Query(ge=1, le=200)]
Cursor = Annotated[str, Query(pattern="^[0-9a-f:]{0,80}$", description="`next` from the page before")]
IdempotencyKey = Annotated[
    str | None,
    Header(alias="Idempotency-Key", min_length=1, max_length=64, description="Means the same as `id`"),
    BeforeValidator(_as_utf8),
]

DEFAULT_PAGE = 50
DEFAULT_RECORDS = 1000
