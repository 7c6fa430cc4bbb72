"""The API's hand-written pages stay true to the source. tests/docs/ checks the generated ones."""

import ast
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from engine.messages import GameFault
from engine.table.hosting import registry
from tests.processes import PATIENCE_S, environment

ROOT = Path(__file__).parents[3]
PAGES = {page.stem: page.read_text("utf-8") for page in (ROOT / "docs/api.md", *ROOT.glob("docs/api/*.md"))}
GAMES = [game.id for game in registry.games()]
STATUSES = {"Refusal": 409, "TooLate": 409, "Forbidden": 403, "Malformed": 422, "TooMany": 429}


def codes_in(*paths):
    """Each code that is spelled out where an error is made, with its status."""
    found = set()
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case ast.Call(ast.Name(name), [ast.Constant(code), *_]) if name in STATUSES:
                    found.add((code, STATUSES[name]))
                case ast.Call(ast.Name("Rejected"), [ast.Constant(status), ast.Constant(code), _]):
                    found.add((code, status))
                case ast.Tuple([ast.Constant(status), ast.Constant(code), _]) if path.name == "problems.py":
                    found.add((code, status))
                case ast.ClassDef("GameFault"):
                    found.add((GameFault("").code, 409))
                case ast.ClassDef(name, [ast.Name(base)]) if base in STATUSES:
                    assert name in STATUSES, f"add {name} to STATUSES"
    return found


def test_the_table_of_errors_has_every_code_and_no_other():
    sources = [
        path for package in ("engine", "events", "services") for path in (ROOT / package).rglob("*.py")
    ]
    raised = codes_in(*(path for path in sources if not set(path.relative_to(ROOT).parts) & set(GAMES)))
    rows = re.findall(r"(?m)^\| `(\w+)` \| (\d{3}) \|", PAGES["errors"])
    listed = {(code, int(status)) for code, status in rows}
    raised.add(("method_not_allowed", 405))  # the router's own
    assert dict(listed).keys() == dict(raised).keys()
    assert listed <= raised


@pytest.mark.parametrize("game", GAMES)
def test_a_games_own_codes_are_on_its_page(game):
    page = "".join(
        (ROOT / path).read_text("utf-8") for path in (f"docs/games/{game}.md", f"engine/{game}/rules.md")
    )
    codes = {code for code, _ in codes_in(*(ROOT / "engine" / game).rglob("*.py"))}
    assert codes
    assert {code for code in codes if f"`{code}`" not in page} == set()


def routes_in(text):
    """Each route that the text names in backticks, without its query, and with `{game}` for a game's id."""
    named = re.findall(r"`([A-Z]+ /[^`?\s]*)", text)
    return {re.sub("/v1/games/[^/]+", "/v1/games/{game}", route) for route in named}


def test_the_reference_has_every_route_that_is_served_and_no_page_names_another(anyone):
    paths = anyone.contract.document["paths"]
    served = routes_in(" ".join(f"`{method.upper()} {path}`" for path in paths for method in paths[path]))
    assert routes_in(PAGES["routes"]) == served
    assert routes_in("".join(PAGES.values())) == served


def test_every_field_of_a_view_and_of_its_settings_is_explained(anyone):
    schemas = anyone.contract.document["components"]["schemas"]
    fields = {
        field for name in ("View", "SeatView", "You", "Settings") for field in schemas[name]["properties"]
    }
    assert {field for field in fields if f"`{field}`" not in PAGES["tables"]} == set()


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="needs curl and jq")
def test_the_walk_through_prints_what_its_comments_say(anyone):
    script = re.search(r"(?s)```sh\n(.*?)```", PAGES["api"])[1]
    run = subprocess.run(
        ["sh", "-ec", script],
        env=environment({"CROUPIER_URL": anyone.url, "no_proxy": "*"}),
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        check=True,
    )
    lines = run.stdout.splitlines()
    assert [line for line in lines if line[0] not in "{["] == re.findall(r'(?m) # ("\S+"|\d+)$', script)
    assert '"game_settled"' in run.stdout
