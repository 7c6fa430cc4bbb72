"""What the client works out for itself must be what the service would."""

import hashlib
import json

import pytest

from engine.vswp.multipliers import GRAPH
from events.log.record import canonical
from services.features.tables.live import patches

AWKWARD_TEXT = 'þorn "\\/\n\t\b\x00\x1f\x7f\u2028🂡'


@pytest.fixture
def run(visit):
    """Evaluates an expression, in which `module` is one of the client's and `given` the argument."""
    page = visit("/rules/vswp").page

    def run(module, expression, given=None):
        script = f"(given) => import('/{module}').then((module) => {expression})"
        return page.evaluate(script, given)

    return run


def test_sha256_of_text(run):
    texts = ["", AWKWARD_TEXT, AWKWARD_TEXT * 1000]
    digests = run("static/client/proof/hashing.js", "given.map(module.sha256)", texts)
    assert digests == [hashlib.sha256(text.encode()).hexdigest() for text in texts]


def test_canonical_json(run):
    values = [{"b": [], "a": {}, "10": None, "9": [True, -1, 2**53 - 1], "Z": {"_": AWKWARD_TEXT}}, [[1], []]]
    texts = run("static/client/proof/hashing.js", "given.map(module.canonical)", values)
    assert texts == [canonical(value).decode() for value in values]


def test_the_multiplier_graph(run):
    drawn = run("games/vswp/look/multipliers.js", "module.GRAPH")
    assert {name: (node["times"], tuple(node["next"])) for name, node in drawn.items()} == GRAPH


def test_no_edge_of_the_graph_runs_through_a_multiplier(run):
    crossed = """{
      document.body.append(module.multiplierGraph({chain: [], next_multipliers: []}));
      const points = [...document.querySelectorAll(".edge")].flatMap((edge) =>
        Array.from({length: edge.getTotalLength() - 6}, (_, along) =>
          edge.getPointAtLength(along + 3).matrixTransform(edge.getScreenCTM())));
      return [...document.querySelectorAll(".node rect")].map((rect) => {
        const inverse = rect.getScreenCTM().inverse();
        return points.some((point) => rect.isPointInFill(point.matrixTransform(inverse)));
      });
    }"""
    assert run("games/vswp/look/multipliers.js", crossed) == [False] * len(GRAPH)


def test_patches(run):
    long = "x" * 200
    old = {"a/~1": {"kept": long, "gone": 1, "list": [long, 1, 2]}, "grows": [long], "__proto__": {"a": long}}
    new = {"a/~1": {"kept": long, "": None, "list": [long]}, "grows": [long, [1], 2], "__proto__": 5}
    patch = b"[%b]" % b",".join(patches.between(canonical(old), canonical(new), b""))
    assert {step["op"] for step in json.loads(patch)} == {"add", "remove", "replace"}
    both = """{
      const [old, patch] = given.map((text) => JSON.parse(text));
      return JSON.stringify([module.patched(old, patch), old]);
    }"""
    assert json.loads(
        run("static/client/network/json-patch.js", both, [json.dumps(old), patch.decode()])
    ) == [
        new,
        old,
    ]
