"""docs/api.md stays true to the source."""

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
MANUAL = (ROOT / "docs/api.md").read_text("utf-8")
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
    listed = {(code, int(status)) for code, status in re.findall(r"(?m)^\| `(\w+)` \| (\d{3}) \|", MANUAL)}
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


def test_every_route_and_view_field_is_in_the_manual(anyone):
    document = anyone.contract.document
    routes = {
        f"{method.upper()} {re.sub('^/v1/games/[^/]+', '/v1/games/{game}', path)}"
        for path, operations in document["paths"].items()
        for method in operations
    }
    assert set(re.findall(r"(?m)^\| `([A-Z]+ /\S*)`", MANUAL)) == routes
    schemas = document["components"]["schemas"]
    fields = {
        field for name in ("View", "SeatView", "You", "Settings") for field in schemas[name]["properties"]
    }
    assert {field for field in fields if f"`{field}`" not in MANUAL} == set()


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="needs curl and jq")
def test_the_walk_through_prints_what_its_comments_say(anyone):
    script = re.search(r"(?s)```sh\n(.*?)```", MANUAL)[1]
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
