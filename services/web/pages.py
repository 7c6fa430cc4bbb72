"""The HTML pages: the client's, the operator's, and each game's rules."""

from functools import cache
from html import escape
from pathlib import Path
from string import Template

from markdown_it import MarkdownIt

STATIC = Path(__file__).parent / "static"

_IN_A_WHEEL = Path(__file__).parent / "client"
CLIENT = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else Path(__file__).parents[2] / "clients/js/src"
"""The source of the JavaScript client, which our pages import from `/static/client/`."""


@cache
def fixed(name: str) -> str:
    return (STATIC.parent / f"{name}.html").read_text("utf-8")


@cache
def rules(title: str, source: Path) -> str:
    """A page from Markdown. Any HTML in it stays text."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(source.read_text("utf-8-sig", errors="replace"))
    for token in tokens:
        # The rules link to pages that aren't served, so only each link's text is kept.
        token.children = token.children and [c for c in token.children if not c.type.startswith("link_")]
    body = markdown.renderer.render(tokens, markdown.options, {})
    # Markdown insists on headers, but a screen reader shouldn't announce a blank one.
    body = body.replace("<th></th>", "<td></td>")
    template = Template((STATIC.parent / "rules.html").read_text("utf-8"))
    return template.substitute(title=escape(title), body=body)
