"""Logs what goes wrong with Redis, without flooding the log while it lasts."""

from time import monotonic

import structlog

_REPEAT_AFTER_S = 60.0

log = structlog.get_logger()


class Reporter:
    """Logs each distinct message at most once a minute. A command that prints its own errors mutes it."""

    def __init__(self, *, muted: bool = False) -> None:
        self._muted = muted
        self._quiet_until: dict[str, float] = {}

    def info(self, event: str, **fields: object) -> None:
        if not self._muted:
            log.info(event, **fields)

    def warn(self, event: str, **fields: object) -> None:
        if self._is_news(f"{event} {fields}"):
            log.warning(event, **fields)

    def error(self, event: str, **fields: object) -> None:
        if self._is_news(f"{event} {fields}"):
            log.error(event, **fields)

    def _is_news(self, message: str) -> bool:
        now_s = monotonic()
        if self._muted or self._quiet_until.get(message, 0) > now_s:
            return False
        self._quiet_until = {said: until_s for said, until_s in self._quiet_until.items() if until_s > now_s}
        self._quiet_until[message] = now_s + _REPEAT_AFTER_S
        return True
