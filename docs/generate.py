"""Writes every generated file: the reference pages and both clients' types. Run it with `make docs`.

With `--check` it writes nothing, and fails if a file is out of date.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docs import generate_api, generate_js_client, generate_records, generate_types
from events.redis.database import Database
from services.api import app
from services.platform.context import Context
from services.platform.settings import Settings
from services.web.schema_words import type_name

ROOT = Path(__file__).parent.parent


def document() -> dict[str, Any]:
    """Returns the OpenAPI document. The application is never started, so it connects to nothing."""
    context = Context(Settings(), Database.at("unix:///unused"), (), serves_players=True)
    return app.create(context).openapi()


def files() -> Iterator[tuple[str, str]]:
    """Yields each file's path and text."""
    spec = document()
    yield "docs/records.md", generate_records.page()
    yield "docs/api/routes.md", generate_api.routes_page(spec)
    yield "docs/api/types.md", generate_api.types_page(spec)
    yield "clients/js/src/types.d.ts", generate_types.typescript(spec)
    yield "docs/javascript-client.md", generate_js_client.page()
    yield "clients/python/croupier_client/types.py", generate_types.python(spec)

    # This imports the client, which may not load until its types have been written.
    from docs import generate_python_reference

    type_names = set(map(type_name, spec["components"]["schemas"]))
    yield "docs/python-client.md", generate_python_reference.page(type_names)


def main() -> None:
    for name, text in files():
        path = ROOT / name
        if "--check" not in sys.argv:
            path.write_text(text, encoding="utf-8", newline="\n")
        elif path.read_text("utf-8") != text:
            sys.exit(f"{name} is out of date. Run `make docs`.")


if __name__ == "__main__":
    main()
