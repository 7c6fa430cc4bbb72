"""Writes every generated file: the reference pages and both clients' types. Run it with `make docs`.

With `--check` it writes nothing, and fails if a file is out of date.
"""

import sys
from pathlib import Path
from typing import Any

from docs import generate_api, generate_js_client, generate_records, generate_types
from events.redis.database import Database
from services.api import app
from services.platform.context import Context
from services.platform.settings import Settings

ROOT = Path(__file__).parent.parent


def document() -> dict[str, Any]:
    """Returns the OpenAPI document. The application is never started, so it connects to nothing."""
    context = Context(Settings(), Database.at("unix:///unused"), (), serves_players=True)
    return app.create(context).openapi()


def files() -> dict[str, str]:
    spec = document()
    return {
        "docs/records.md": generate_records.page(),
        "docs/api/routes.md": generate_api.routes_page(spec),
        "docs/api/types.md": generate_api.types_page(spec),
        "docs/javascript-client.md": generate_js_client.page(),
        "clients/js/src/types.d.ts": generate_types.typescript(spec),
        "clients/python/croupier_client/types.py": generate_types.python(spec),
    }


def main() -> None:
    for name, text in files().items():
        path = ROOT / name
        if "--check" not in sys.argv:
            path.write_text(text, encoding="utf-8", newline="\n")
        elif path.read_text("utf-8") != text:
            sys.exit(f"{name} is out of date. Run `make docs`.")


if __name__ == "__main__":
    main()
