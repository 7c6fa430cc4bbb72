"""Structured logging: readable on a terminal, JSON lines anywhere else.

Whoever has the id of an unlisted table can open it, so every line has its ids cut short as it is written.
"""

import logging
import re
import sys
import threading
from types import TracebackType

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

ID_PREFIX_LENGTH = 8
"""How many of an id's 24 hex digits a log shows. The operator can search by them."""

# A player's id is shorter and a hash is longer. An escape such as \x18 may run into an id and lengthen it.
_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{24,31}(?![0-9a-f])")
_ID_FIELDS = ("table", "tournament", "challenge")


def configure(level: str) -> None:
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        # Plain tracebacks: the rich kind prints local variables, and those may hold cards or seeds.
        structlog.processors.format_exc_info,
    ]
    render: list[Processor] = [_with_short_ids(structlog.processors.JSONRenderer())]
    if sys.stderr.isatty():
        console = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        render = [_escape_control_codes, _with_short_ids(console)]
    structlog.configure(
        processors=[*shared, *render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=shared,
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *render],
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    # Python would print all of these straight to standard error, with their ids whole.
    logging.captureWarnings(True)
    sys.excepthook = _log_uncaught
    sys.unraisablehook = lambda found: _log_uncaught(found.exc_type, found.exc_value, found.exc_traceback)
    threading.excepthook = lambda found: _log_uncaught(found.exc_type, found.exc_value, found.exc_traceback)


def _log_uncaught(
    kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
) -> None:
    if kind is not SystemExit:  # SystemExit is a normal way for a thread to end
        structlog.get_logger().error("uncaught_exception", exc_info=(kind, error, trace))


def _with_short_ids(render: Processor) -> Processor:
    """Shortens ids in the finished line, so that it doesn't matter where in an entry they were."""

    def process(logger: WrappedLogger, method: str, entry: EventDict) -> str:
        for field in _ID_FIELDS:
            if isinstance(entry.get(field), str):  # it may be a mistyped id, of any length
                entry[field] = entry[field][:ID_PREFIX_LENGTH]
        request, named = str(entry.get("request")), [entry.get(field) for field in _ID_FIELDS]
        line = str(render(logger, method, entry))

        def shortened(found: re.Match[str]) -> str:
            # A request id may look like a table's id. It is kept whole, unless the line also uses it as one.
            id, prefix = found[0], found[0][:ID_PREFIX_LENGTH]
            return id if id in request and line.count(id) == 1 and prefix not in named else prefix

        return _ID.sub(shortened, line)

    return process


def _escape_control_codes(_: WrappedLogger, __: str, entry: EventDict) -> EventDict:
    def escaped(key: str, text: str) -> str:
        keep = "\n" if key == "exception" else ""
        return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)

    return {key: escaped(key, value) if isinstance(value, str) else value for key, value in entry.items()}
