"""Serves the client's files, and each game's rules from the same page as the manual has."""

from functools import cache
from html import escape
from pathlib import Path
from string import Template

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import HTMLResponse
from markdown_it import MarkdownIt
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from engine import registry
from services.api.openapi import described
from services.commit.loading import NotFound

_HERE = Path(__file__).parents[2] / "web"
_RULE_FOLDERS = (_HERE / "rules", _HERE.parent.parent / "docs" / "games")  # in a wheel, and in a checkout
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
        " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # check each time, so that an upgrade never mixes old modules with new
}

router = APIRouter(tags=["browser"])


class _Static(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


def mount(app: FastAPI) -> None:
    app.include_router(router)
    app.mount("/static", _Static(directory=_HERE / "static"))


@router.get("/", response_class=HTMLResponse, **described(str, media_type="text/html"))
async def card_room() -> Response:
    return HTMLResponse(_text(_HERE / "index.html"), headers=_HEADERS)


@router.get(
    "/rules/{game}", response_class=HTMLResponse, **described(str, errors=[404], media_type="text/html")
)
async def rules(game: str) -> Response:
    return HTMLResponse(_rules_page(game), headers=_HEADERS)


@cache
def _rules_page(game: str) -> str:
    names = {offered.id: offered.name for offered in registry.games()}
    sources = [folder / f"{game}.md" for folder in _RULE_FOLDERS if game in names]
    source = next((source for source in sources if source.exists()), None)
    if source is None:
        raise NotFound("There are no rules of such a game.")
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(_text(source).partition("\n## For programs")[0])
    for token in tokens:
        # The manual's links lead to pages that aren't served, so only their words are kept.
        token.children = token.children and [c for c in token.children if not c.type.startswith("link_")]
    body = markdown.renderer.render(tokens, markdown.options, {})
    # Markdown insists on headers, but a screen reader shouldn't announce a blank one.
    body = body.replace("<th></th>", "<td></td>")
    return Template(_text(_HERE / "rules.html")).substitute(title=escape(names[game]), body=body)


@cache
def _text(path: Path) -> str:
    return path.read_text("utf-8")
