"""Schemathesis sends what the OpenAPI document allows and what it forbids, to real tables of every game."""

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from engine.table.hosting import registry
from tests.client import seated
from tests.end_to_end.play import dealt, finish

pytestmark = pytest.mark.slow

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
GAMES = [game.id for game in registry.games()]
LONGEST_WAIT_MS = 20

# No shrinking: each request may change the service, so a failure can't be played again.
briefly = settings(
    derandomize=True, database=None, deadline=None, phases=[Phase.generate], suppress_health_check=HealthCheck
)


@pytest.fixture
def real_values(anyone, ann, bob):
    """For each parameter that names something, by the start of the route, what exists."""
    finished, *players = dealt(ann, bob)
    finish(finished, *players)
    anyone.wait_for(finished, status="waiting")
    return {
        "/v1/tables/": ("id", [finished, *(seated(game, ann, bob) for game in GAMES)]),
        "/v1/players/": ("id", [ann.id, bob.id]),
        "/v1/games/": ("game", GAMES),
    }


def make_real(case, real_values, choice):
    for start, (name, values) in real_values.items():
        if case.path.startswith(start):
            case.path_parameters[name] = values[choice % len(values)]
    if case.path.startswith("/v1/tables/") and "game" in (case.query or {}) and choice % 3:
        case.query["game"] = 1


def shorten_wait(case):
    wait_ms = str((case.query or {}).get("wait_ms"))
    if wait_ms.isdecimal() and LONGEST_WAIT_MS < int(wait_ms) <= 60_000:
        case.query["wait_ms"] = LONGEST_WAIT_MS


@pytest.mark.timeout(400)
@pytest.mark.parametrize("mode", GenerationMode, ids=lambda mode: mode.value)
def test_no_request_gets_a_5xx_or_a_reply_that_differs_from_the_document(anyone, ann, real_values, mode):
    schema = schemathesis.openapi.from_dict(anyone.contract.document)
    answered = {}

    def fuzz(operation, session):
        statuses = answered[operation.label] = []

        @settings(briefly, max_examples=25 if operation.method == "post" else 8)
        @given(operation.as_strategy(mode if takes_input(operation) else GenerationMode.POSITIVE))
        def send(case):
            turn = len(statuses)
            if turn % 5 != 4:
                make_real(case, real_values, turn)
            if turn == 0 and mode is GenerationMode.POSITIVE and case.path.endswith("/commands"):
                case.body, case.headers = {"type": "sit_out"}, {}  # few random commands suit the moment
            shorten_wait(case)
            login = {"Authorization": f"Bearer {ann.token}"} if turn % 7 != 6 else None
            reply = case.call(anyone.url, session, login, allow_redirects=False)
            statuses.append(reply.status_code)
            case.validate_response(reply, checks=CHECKS)

        send()

    with requests.Session() as session:
        session.trust_env = False
        operations = [found.ok() for found in schema.get_all_operations()]
        for operation in sorted(operations, key=lambda one: one.label == "DELETE /v1/me"):  # it erases Ann
            fuzz(operation, session)

    print(answered)
    expected = 200 if mode is GenerationMode.POSITIVE else 422
    assert expected in answered["POST /v1/tables/{id}/commands"]
    assert expected in answered["GET /v1/tables/{id}/events"]


def takes_input(operation):
    return bool(operation.body or operation.query)
