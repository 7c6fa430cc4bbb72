"""Prints a service's journal as it grows, for `croupier follow`."""

import json
import sys
from collections.abc import Iterator
from typing import Any, TypeVar

import httpx
import msgspec

from engine.journal.events import Rewind
from events.log import checkpoint
from services.cli import service
from services.cli.terminal import CommandError, warn

Reply = TypeVar("Reply")

_WAIT_MS = 20_000
_PAGE = 1000


class _JournalReply(msgspec.Struct):
    items: list[dict[str, Any]]
    through: int
    size: int
    origin: str
    restores: list[Rewind]


class _ProofsReply(msgspec.Struct):
    proofs: dict[str, str]


class _RecordsReply(msgspec.Struct):
    items: list[dict[str, Any]]


def print_entries(client: httpx.Client, after: int, hash: str = "", *, with_records: bool) -> None:
    for item in _entries(client, after, hash):
        if with_records and item["type"] == "game":
            item["records"] = _records_of(client, item)
        try:
            sys.stdout.write(json.dumps(item) + "\n")  # in one write, so that a kill leaves whole lines
            sys.stdout.flush()
        except BrokenPipeError:
            raise  # as in `croupier follow | head`, which Typer ends quietly
        except OSError as error:
            raise CommandError(f"can't write entry {item['position']}: {error.strerror}") from None


def _entries(client: httpx.Client, after: int, hash: str) -> Iterator[dict[str, Any]]:
    known = page = _get(client, "/v1/journal", _JournalReply, after=after, limit=_PAGE)
    undone_from = [one.kept for one in page.restores if one.kept <= after]
    if after >= page.size or (hash and _position_of(client, hash) != after):
        raise _changed(after, min([page.size, after, *undone_from[-1:]]))
    if undone_from and not hash:
        warn(
            f"a restore from a backup once replaced the entries from position {undone_from[-1]} on."
            " If you had stopped before it, discard yours from there. To have that checked, add --hash"
        )
    while True:
        yield from page.items
        page = _get(
            client, "/v1/journal", _JournalReply, after=(after := page.through), limit=_PAGE, wait_ms=_WAIT_MS
        )
        if page.origin != known.origin:
            raise CommandError(f"the journal was {known.origin}, and has been replaced by {page.origin}")
        if (
            kept := min([page.size, *(one.kept for one in page.restores if one not in known.restores)])
        ) <= after:
            raise _changed(after, kept)
        known = page


def _changed(after: int, kept: int) -> CommandError:
    return CommandError(
        f"the journal no longer has entry {after} as it was, as after a restore from a backup."
        f" Discard any entries from position {kept} on, and follow again with --after {kept - 1}"
    )


def _position_of(client: httpx.Client, hash: str) -> int | None:
    proof = _get(client, "/v1/journal/proofs", _ProofsReply, hashes=hash).proofs.get(hash)
    return checkpoint.parse_proof(proof).position if proof else None


def _records_of(client: httpx.Client, game: dict[str, Any]) -> list[dict[str, Any]] | None:
    """A game's records, from its start to its settlement. None if its table no longer has them."""
    records: list[dict[str, Any]] = []
    path, seq, why = (
        f"/v1/tables/{game['table']}/events",
        game["result"]["first_seq"] - 1,
        "they have changed",
    )
    try:
        while seq < game["seq"] and (
            page := _get(client, path, _RecordsReply, after=seq, limit=min(_PAGE, game["seq"] - seq)).items
        ):
            records, seq = records + page, page[-1]["seq"]
    except service.ServiceRefused as refused:
        why = str(refused)
    if records and records[-1]["hash"] == game["hash"]:
        return records
    warn(f"can't get the records of entry {game['position']}: {why}")
    return None


def _get(client: httpx.Client, path: str, type: type[Reply], **query: int | str) -> Reply:
    try:
        return msgspec.json.decode(service.get(client, path, None, **query), type=type)
    except (msgspec.DecodeError, UnicodeError):
        raise CommandError(
            f"{service.address_of(client)} doesn't answer as a Croupier service does"
        ) from None
