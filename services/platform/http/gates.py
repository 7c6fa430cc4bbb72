"""A gate is a feature's check on every request and socket, whichever feature has the route."""

from typing import Protocol

from starlette.requests import HTTPConnection

from services.platform.http.openapi import Schema
from services.platform.settings import Settings


class RequestGate(Protocol):
    async def check(self, connection: HTTPConnection, token: str | None) -> None:
        """Raises to refuse. `token` is from the request's header or the socket's hello, and is unchecked."""

    def describe(self, settings: Settings, document: Schema) -> None:
        """Adds the gate's refusals to the OpenAPI document."""


async def pass_gates(connection: HTTPConnection, token: str | None) -> None:
    gates: list[RequestGate] = connection.app.state.gates
    for gate in gates:
        await gate.check(connection, token)
