"""A client for Croupier's card tables, and a runner for bots. See its README."""

from croupier_client.blocking import Client, Table
from croupier_client.client import AsyncClient
from croupier_client.errors import CroupierError, HistoryChanged, JournalChanged, Refused, Unreachable
from croupier_client.journal.following import JournalItem
from croupier_client.journal.store import JournalFault, JournalStatus
from croupier_client.runner import Bot, run
from croupier_client.table import AsyncTable

__all__ = [
    "AsyncClient", "AsyncTable", "Bot", "Client", "CroupierError", "HistoryChanged", "JournalChanged",
    "JournalFault", "JournalItem", "JournalStatus", "Refused", "Table", "Unreachable", "run",
]  # fmt: skip
