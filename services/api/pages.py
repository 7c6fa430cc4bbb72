"""Serves the client's files, each game's rules and look, and the API reference."""

from functools import cache

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from engine.table.hosting import registry
from services.platform.errors import NotFound
from services.platform.http.openapi import described
from services.web import game_files, pages
from services.web.game_files import look_url
from services.web.reference import Reference

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
        " manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # always revalidate, so that an upgrade never mixes old and new modules
}

router = APIRouter(tags=["browser"])


class _Static(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


def mount(app: FastAPI) -> None:
    app.state.reference = cache(lambda: Reference(app.openapi()))
    app.include_router(router)
    app.mount("/static/client", _Static(directory=pages.CLIENT))
    app.mount("/static", _Static(directory=pages.STATIC))
    for game in registry.games():
        if script := game_files.script(game.id):
            app.mount(look_url(game.id), _Static(directory=script.parent))


@router.get("/", response_class=HTMLResponse, **described(str, media_type="text/html"))
async def card_room() -> Response:
    """The card room, for a browser."""
    return HTMLResponse(pages.fixed("index"), headers=_HEADERS)


@router.get("/operator", response_class=HTMLResponse, **described(str, media_type="text/html"))
async def operators_page() -> Response:
    """The page for the operator and moderators."""
    return HTMLResponse(pages.fixed("operator"), headers=_HEADERS)


@router.get(
    "/rules/{game}", response_class=HTMLResponse, **described(str, errors=[404], media_type="text/html")
)
async def rules(game: str) -> Response:
    """A game's rules, as a page."""
    source = game_files.rules(game)
    if source is None:
        raise NotFound("There are no rules of such a game.")
    return HTMLResponse(pages.rules(registry.offered(game).name, source), headers=_HEADERS)


@router.get("/docs", response_class=HTMLResponse, **described(str, media_type="text/html"))
async def api_reference(request: Request) -> Response:
    """The API reference, for reading in a browser."""
    return await api_reference_page(request, "")


@router.get(
    "/docs/{name}", response_class=HTMLResponse, **described(str, errors=[404], media_type="text/html")
)
async def api_reference_page(request: Request, name: str) -> Response:
    """The API reference's page for a group of routes, such as `tables`, or for a type, such as `View`."""
    page = request.app.state.reference().page(name)
    if page is None:
        raise NotFound("The API reference has no such page.")
    return HTMLResponse(page, headers=_HEADERS)
