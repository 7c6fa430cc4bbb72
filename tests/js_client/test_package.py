"""The packed JavaScript client, installed outside the checkout. tests/faults has it play through mishaps."""

import json
import re
from secrets import token_hex

import pytest

from tests.browser.programs import ROOT
from tests.client import OPERATOR_TOKEN
from tests.end_to_end.service import running, without_errors
from tests.js_client.installed import TSC, install, run
from tests.processes import croupier, environment
from tests.receipts import vectors

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return install(tmp_path_factory.mktemp("javascript"))


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with running(tmp_path_factory.mktemp("service")) as service, without_errors(service):
        yield service


@pytest.mark.parametrize("module", ["nodenext", "preserve"], ids=["for Node", "for a bundler"])
def test_it_type_checks_under_strict_typescript(project, module):
    strict = "--strict", "--exactOptionalPropertyTypes", "--noUncheckedIndexedAccess"
    run(TSC, "--noEmit", *strict, "--module", module, "--target", "es2022", "usage.ts", cwd=project)


def test_it_takes_just_the_valid_receipt_vectors(project):
    cases = vectors.load()
    found = json.loads(run("node", "vectors.js", cwd=project, input=json.dumps(cases)))
    assert found == {one["name"]: [one["head"]] * 2 for one in cases}


def test_the_readmes_game_is_played_to_its_end(project, service):
    example = re.search(r"(?s)```js\n(.*?)```", (ROOT / "clients/js/README.md").read_text())[1]
    example = example.replace("http://127.0.0.1:8000", service.api.url).replace("Grace", token_hex(6))
    (project / "readme.js").write_text(example)
    reason_and_receipt = r"[a-z_]+ [\w-]+\.[\w-]+\.[\w-]+\n"
    assert re.fullmatch(reason_and_receipt, run("node", "readme.js", cwd=project))


def test_it_behaves_as_its_readme_says(project, service):
    env = environment({"SERVICE": service.api.url, "OPERATOR_TOKEN": OPERATOR_TOKEN})
    run("node", "behaviour.js", cwd=project, env=env)
    verdict = croupier("verify", project / "evidence.jsonl")
    assert verdict.returncode == 0, verdict.stdout + verdict.stderr
