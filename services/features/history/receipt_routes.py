"""Signed receipts, and the keys to check them with."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec import Struct

from engine.messages import MAX_INTEGER
from events.log.receipt import PublicKey
from services.platform.commit.tables import TABLES
from services.platform.errors import NotFound
from services.platform.http.json_io import reply
from services.platform.http.openapi import described
from services.platform.http.requests import context_of, known_id

router = APIRouter(tags=["tables"])


class Receipt(Struct, frozen=True):
    """A compact JWS, whose claims are `table`, `seq` and `hash`."""

    receipt: str


class KeySet(Struct, frozen=True):
    keys: list[PublicKey]


@router.get("/v1/tables/{id}/receipt", **described(Receipt, errors=[404]))
async def signed_receipt(
    request: Request,
    id: str,
    seq: Annotated[int | None, Query(ge=1, le=MAX_INTEGER, description="Default: the latest record")] = None,
) -> Response:
    """A signed receipt for one record, which vouches for the table's whole log up to it."""
    context = context_of(request)
    head = (await context.tables.read(known_id("table", id))).head
    if seq is not None and seq != head.seq:
        if (stored := await context.reader.record(TABLES.stream(id), seq)) is None:
            raise NotFound(f"There is no record {seq}.")
        head = stored.public.head
    return reply(Receipt((await context.keyring.current()).sign(id, head)))


@router.get("/.well-known/jwks.json", **described(KeySet))
async def public_keys(request: Request) -> Response:
    """Every key that this service has signed with, the current one first."""
    return reply(KeySet(await context_of(request).keyring.published()))
