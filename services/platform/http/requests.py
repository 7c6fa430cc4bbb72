"""What a route can ask of its request: the node's context, the caller's token and quota, and ids."""

import hmac
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hashlib import sha256

import structlog
from starlette.requests import HTTPConnection

from engine.messages import Command
from services.platform.context import Context
from services.platform.errors import NotFound, Unauthorized
from services.platform.limits.fair_share import Job
from services.platform.limits.quota import SOCKETS_PER_ADDRESS, SOCKETS_PER_PLAYER, Quota
from services.platform.limits.write_budget import Bill
from services.platform.settings import Settings

_ID = re.compile("[0-9a-f]{1,32}")


def context_of(request: HTTPConnection) -> Context:
    context: Context = request.app.state.context
    return context


def quota_of(request: HTTPConnection) -> Quota:
    quota: Quota = request.scope["quota"]
    return quota


def job_of(request: HTTPConnection) -> Job:
    job: Job = request.scope["job"]
    return job


def link_to(request: HTTPConnection, fragment: str) -> str:
    """A link to our page, at the address that the caller used. A fragment reaches no server, and no log."""
    # Anyone may send this header, but it changes only the reply that they get themselves.
    is_secure = request.headers.get("x-forwarded-proto", request.url.scheme).startswith("https")
    return f"{'https' if is_secure else 'http'}://{request.url.netloc}/{fragment}"


def bill(request: HTTPConnection, player: str | None, command: Command | None = None) -> Bill:
    """A `with` block whose commits count toward the caller's write budget."""
    return Bill(quota_of(request), player, command)


@asynccontextmanager
async def waiting(request: HTTPConnection, player: str | None) -> AsyncIterator[None]:
    """A block in which a long poll waits. It counts as one of the caller's sockets, and holds no slot."""
    quota = quota_of(request)
    job_of(request).suspend()
    with (
        quota.counting_socket(quota.address, SOCKETS_PER_ADDRESS),
        quota.counting_socket(player, SOCKETS_PER_PLAYER),
    ):
        yield
    await job_of(request).take_slice()  # one commit may wake thousands of long polls at once


@asynccontextmanager
async def outside(request: HTTPConnection) -> AsyncIterator[None]:
    """A block that waits for another server. It holds no slot, so a slow server delays no other request."""
    job_of(request).suspend()
    yield
    await job_of(request).reserve()


def known_id(kind: str, id: str) -> str:
    """Checks the form of an id from a URL, before it gets near a key or a log line."""
    if not _ID.fullmatch(id):
        raise NotFound(f"There is no such {kind}.")
    structlog.contextvars.bind_contextvars(**{kind: id})
    return id


def bearer_token(request: HTTPConnection) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def claims_login(request: HTTPConnection) -> bool:
    return "authorization" in request.headers


def token_of(request: HTTPConnection) -> str:
    """The caller's token, which hasn't been checked yet."""
    if (token := bearer_token(request)) is None:
        raise Unauthorized("Send your token as `Authorization: Bearer TOKEN`.")
    return token


def is_operators(settings: Settings, token: str | None) -> bool:
    if not (token and settings.operator_token):
        return False
    return hmac.compare_digest(*(sha256(one.encode()).digest() for one in (token, settings.operator_token)))
