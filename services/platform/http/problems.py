"""Turns each kind of error into an RFC 9457 problem document with a stable code."""

from collections.abc import Callable
from contextvars import ContextVar
from http import HTTPStatus
from math import ceil

import msgspec
import structlog
from fastapi import Response
from msgspec import Struct
from starlette.exceptions import HTTPException

from engine.messages import Forbidden, GameFault, Malformed, Refusal, UnknownVersion
from events.redis.connection import Unavailable
from events.store.archive.errors import ArchiveUnavailable, BadSegment
from services.platform.errors import NotFound, Rejected, TooMany, TryLater, Unauthorized
from services.platform.telemetry import metrics

MEDIA_TYPE = "application/problem+json"

on_refusal: ContextVar[Callable[[str], None] | None] = ContextVar("on_refusal", default=None)
"""Called with the code of each problem that the current request or socket is told of."""

log = structlog.get_logger()


class Problem(Struct, frozen=True):
    """A refusal, as an RFC 9457 document.

    `code` is stable, for programs. `detail` is a sentence for people, and may change.
    """

    type: str
    title: str
    status: int
    code: str
    detail: str


def explain(error: Exception) -> Problem:
    status, code, detail = _classify(error)
    metrics.REFUSALS.labels(code).inc()
    if callback := on_refusal.get():
        callback(code)
    return Problem("about:blank", HTTPStatus(status).phrase, status, code, detail)


def response(error: Exception) -> Response:
    problem = explain(error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if problem.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if problem.status in (429, 503):
        headers["Retry-After"] = str(ceil(error.wait_s)) if isinstance(error, TooMany) else "1"
    if problem.status == 408:
        headers["Connection"] = "close"
    return Response(msgspec.json.encode(problem), problem.status, headers, MEDIA_TYPE)


def _classify(error: Exception) -> tuple[int, str, str]:
    match error:
        case Malformed(code=code):
            return 422, code, str(error)
        case Forbidden(code=code):
            return 403, code, str(error)
        case GameFault(code=code):
            log.error("game_fault", detail=str(error))
            return 409, code, str(error)
        case Refusal(code=code):
            return 409, code, str(error)
        case Rejected(status=status, code=code):
            return status, code, str(error)
        case Unauthorized():
            return 401, "unauthorized", str(error)
        case NotFound():
            return 404, "not_found", str(error)
        case HTTPException(status_code=status):
            return status, HTTPStatus(status).name.lower(), f"{HTTPStatus(status).description}."
        case BadSegment():
            log.error("archive_damaged", error=str(error))
            return 503, "archive_damaged", f"That can't be read: {error}."
        case ArchiveUnavailable():
            log.warning("archive_unavailable", error=str(error))
            return 503, "archive_unavailable", "That is in the archive, which can't be reached. Try again."
        case TryLater():
            return 503, "unavailable", str(error)
        case Unavailable():
            log.warning("redis_unavailable", error=str(error))
            return 503, "unavailable", "The service can't reach its storage. Try again, with the same id."
        case UnknownVersion():
            log.warning("unknown_version", error=str(error))
            return 503, "unknown_version", f"This node can't serve that: {error}; {error.advice}."
    log.error("request_failed", exc_info=error)
    return 500, "internal_error", "Something went wrong on our side."
