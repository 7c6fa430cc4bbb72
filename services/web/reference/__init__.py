"""The browsable API reference: plain HTML pages, with no scripts, made from the OpenAPI document."""

from functools import cached_property
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from services.web import schema_words as words
from services.web.schema_words import Schema

PATH = "/docs"


class Reference:
    """An index, a page for each tag's routes, and a page for each type. Each is rendered once."""

    def __init__(self, spec: Schema) -> None:
        self._spec, self._schemas = spec, spec["components"]["schemas"]
        self._tags = words.routes_by_tag(spec)
        self._types = {words.type_name(name): name for name in self._schemas}
        self._pages: dict[str, str] = {}
        markdown = MarkdownIt("commonmark", {"html": False}).disable("image")
        self._templates = Environment(
            loader=PackageLoader(__name__, "."),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals.update(words=words, link=_link, home=PATH, usual=words.usual_errors(spec))
        self._templates.filters.update(
            paragraphs=lambda text: Markup(markdown.render(text)),
            inline=lambda text: Markup(markdown.renderInline(text)),
        )

    def page(self, name: str = "") -> str | None:
        """The page of the tag or the type with this name, if there is one. The index has the empty name."""
        if name not in self._pages:
            if name in self._tags:
                self._render(name, "routes", title=name.capitalize(), routes=self._tags[name])
            elif key := self._types.get(name):
                self._render(name, "type", title=name, schema=self._schemas[key], users=self._users[key])
            elif not name:
                self._render(name, "index", title="API reference", spec=self._spec, tags=self._tags)
        return self._pages.get(name)

    def _render(self, name: str, template: str, **values: Any) -> None:
        self._pages[name] = self._templates.get_template(f"{template}.html").render(values)

    @cached_property
    def _users(self) -> dict[str, dict[str, str]]:
        """For each schema, the routes, sockets and types that refer to it, each with its address."""
        parts = [
            (route, f"{_link(tag)}#{operation['operationId']}", operation)
            for tag, routes in self._tags.items()
            for route, operation in routes.items()
        ]
        parts += [(path, f"{PATH}#sockets", socket) for path, socket in self._spec["x-websockets"].items()]
        parts += [(name, _link(name), self._schemas[key]) for name, key in sorted(self._types.items())]
        users: dict[str, dict[str, str]] = {key: {} for key in self._schemas}
        for label, address, part in parts:
            for key in words.references(part):
                users[key][label] = address
        return users


def _link(name: str) -> str:
    return f"{PATH}/{name}"
