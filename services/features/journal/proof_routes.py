"""The journal as a transparency log: its checkpoint, keys, tiles and proofs. They are open to anyone."""

import re
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import PlainTextResponse

from engine.journal.tree import TILE_WIDTH, TileId
from engine.messages import MAX_INTEGER
from events.log import checkpoint
from services.features.history import results
from services.features.journal import proofs, tiles
from services.platform.errors import NotFound
from services.platform.http.json_io import reply
from services.platform.http.openapi import described
from services.platform.http.requests import context_of, known_id
from services.platform.journal import reading

MOST_HASHES = 32

_TILE = re.compile(r"(entries|[1-5]?[0-9]|6[0-3])/(([x0-9/]{3,40})(?:\.p/([0-9]{1,3}))?)")
_BINARY = "application/octet-stream"
_FRESH = {"Cache-Control": "no-store"}
_LASTING = {"Cache-Control": "public, max-age=86400"}  # no longer, since a restore replaces the latest tiles

_Hashes = Annotated[
    str,
    Query(
        pattern=f"^([0-9a-f]{{64}}(,[0-9a-f]{{64}}){{0,{MOST_HASHES - 1}}})?$",
        description=f"Up to {MOST_HASHES} records' hashes, separated by commas",
    ),
]

router = APIRouter(prefix="/v1", tags=["journal"])


@router.get("/journal/checkpoint", **described(str, media_type="text/plain"))
async def journal_checkpoint(request: Request) -> Response:
    """The journal's size and Merkle root, signed, in C2SP's `tlog-checkpoint` format."""
    context = context_of(request)
    return PlainTextResponse(
        await proofs.checkpoint(context, (await reading.latest(context)).state), headers=_FRESH
    )


@router.get("/journal/key", **described(str, media_type="text/plain"))
async def journal_keys(request: Request) -> Response:
    """The keys that have signed checkpoints, one a line, the current one first, as C2SP's verifier keys."""
    context = context_of(request)
    origin, keys = (await reading.latest(context)).state.origin, await context.keyring.published()
    lines = (checkpoint.verifier_key(origin, key.raw) + "\n" for key in keys)
    return PlainTextResponse("".join(lines), headers=_FRESH)


@router.get("/journal/tile/{path:path}", **described(str, errors=[404], media_type=_BINARY))
async def journal_tile(
    request: Request, path: Annotated[str, Path(description="Such as `0/x001/234.p/5` or `entries/000`")]
) -> Response:
    """A tile of hashes or a bundle of leaves, in C2SP's `tlog-tiles` format."""
    context, (id, is_bundle) = context_of(request), _tile_at(path)
    if not id.is_within((journal := (await reading.latest(context)).state).size):
        raise NotFound("The journal doesn't reach the end of that tile.")
    if is_bundle:
        return Response(checkpoint.bundle(await tiles.record_hashes(context, id)), 200, _LASTING, _BINARY)
    return Response(b"".join((await tiles.read(context, journal, id)).rows[0]), 200, _LASTING, _BINARY)


@router.get("/journal/proofs", **described(proofs.Proofs))
async def journal_proofs(
    request: Request,
    hashes: _Hashes = "",
    since: Annotated[int, Query(ge=0, le=MAX_INTEGER, description="An earlier checkpoint's size")] = 0,
) -> Response:
    """Proves that records are in the journal, and that it has only grown since an earlier checkpoint."""
    return reply(await proofs.prove(context_of(request), set(filter(None, hashes.split(","))), since))


@router.get("/tables/{id}/proof", **described(str, errors=[404], media_type="text/plain"))
async def game_proof(
    request: Request, id: str, game: Annotated[int, Query(ge=1, le=MAX_INTEGER)]
) -> Response:
    """Proves that a game is in the journal, in C2SP's `tlog-proof` format."""
    context = context_of(request)
    settled = await results.settlement(context, known_id("table", id), game)
    if not (proof := (await proofs.prove(context, [settled.hash])).proofs.get(settled.hash)):
        raise NotFound(f"Game {game} isn't in the journal yet, or its entry is lost.")
    return PlainTextResponse(proof)


def _tile_at(path: str) -> tuple[TileId, bool]:
    """The tile that a path names, and whether the path asks for its leaves. Each tile has only one path."""
    if (found := _TILE.fullmatch(path)) and (digits := re.sub(r"\D", "", found[3])):
        level, number, width = found[1], int(digits), int(found[4] or 0)
        if width < TILE_WIDTH and found[2] == checkpoint.tile_path(number, width):
            is_bundle = level == "entries"
            return TileId(0 if is_bundle else int(level), number, width or TILE_WIDTH), is_bundle
    raise NotFound("That is no tile's path.")
