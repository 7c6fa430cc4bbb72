"""Structured logging: readable on a terminal, JSON lines anywhere else."""

import logging
import sys

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger


def configure(level: str) -> None:
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        # Plain tracebacks: the rich kind prints local variables, and those may hold cards or seeds.
        structlog.processors.format_exc_info,
    ]
    render: list[Processor] = [structlog.processors.JSONRenderer()]
    if sys.stderr.isatty():
        console = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        render = [_escape_control_codes, console]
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


def _escape_control_codes(_: WrappedLogger, __: str, entry: EventDict) -> EventDict:
    def escaped(key: str, text: str) -> str:
        keep = "\n" if key == "exception" else ""
        return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)

    return {key: escaped(key, value) if isinstance(value, str) else value for key, value in entry.items()}
