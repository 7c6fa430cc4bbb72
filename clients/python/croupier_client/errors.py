"""What the client raises."""

from collections.abc import Mapping, Sequence
from typing import Any


class CroupierError(Exception):
    """Anything that this package raises."""


class Refused(CroupierError):
    """The service said no, and changed nothing. Match on `code`.

    `status` is the HTTP status, and `detail` is a sentence for people.
    """

    def __init__(self, problem: Mapping[str, Any]) -> None:
        super().__init__(problem)
        self.code: str = problem["code"]
        self.status: int = problem["status"]
        self.detail: str = problem["detail"]

    def __str__(self) -> str:
        return f"{self.detail} ({self.code})"

    @property
    def may_pass(self) -> bool:
        """True if the refusal is temporary, so that the same request may work later."""
        return self.code in (
            "rate_limited",
            "unavailable",
            "archive_unavailable",
            "draining",
            "unknown_version",
        )


class Unreachable(CroupierError):
    """No node answered in time. A command may have been applied, so send it again under the same `id`."""


class HistoryChanged(CroupierError):
    """A table's log isn't what this client was told before.

    `receipts` are the signed ones that it holds for the table, for `croupier verify --receipt`.
    """

    def __init__(self, table: str, why: str, receipts: Sequence[str]) -> None:
        super().__init__(table, why, receipts)
        self.table, self.why, self.receipts = table, why, list(receipts)

    def __str__(self) -> str:
        return f"The history of table {self.table} has changed: {self.why}."


class JournalChanged(CroupierError):
    """The journal has lost entries that were followed, as it does when the service is restored from a backup.

    `position` is the last entry that was yielded. If it is known how many entries the restore `kept`, discard
    what you stored from that position on, and follow again with `after=kept - 1`.
    """

    def __init__(self, position: int, why: str, kept: int | None) -> None:
        super().__init__(position, why, kept)
        self.position, self.why, self.kept = position, why, kept

    def __str__(self) -> str:
        return f"The journal has changed: {self.why}. The service may have been restored from a backup."
