"""Follows the journal by long polls, without missing or repeating an entry."""

import json
from collections.abc import AsyncGenerator
from math import inf
from typing import NotRequired
from urllib.parse import quote

from croupier_client import types as t
from croupier_client.errors import JournalChanged, Refused
from croupier_client.journal import checkpoints
from croupier_client.journal.checker import fetch_proofs
from croupier_client.transport import Transport

_POLL_S = 25


class FollowedGame(t.GameEntry):
    records: NotRequired[list[t.Record] | None]
    """If they were asked for: the game's records, from the commitment to its seed until its settlement.

    None if the service has lost them.
    """


JournalItem = FollowedGame | t.TournamentEntry | t.AdjustmentEntry | t.AnnulmentEntry | t.RestoreEntry


async def follow(
    transport: Transport, after: int, hash: str | None, with_records: bool
) -> AsyncGenerator[JournalItem, None]:
    """`given` is the caller's last entry. `through` is further on if the caller may not see later ones."""
    given = through = after
    page = await _page(transport, after, wait_s=0)
    if hash and await _position_of(transport, hash) != after:  # now, so that no restore slips in between
        raise JournalChanged(after, f"entry {after} is no longer the one with that hash", kept=None)
    origin, restores = page["origin"], page["restores"]
    while True:
        if page["origin"] != origin:
            raise JournalChanged(given, f"the journal {origin} has been replaced", kept=None)
        kept = min((one["kept"] for one in page["restores"] if one not in restores), default=None)
        restores, remaining = page["restores"], page["size"] if kept is None else kept
        if remaining <= given:
            raise JournalChanged(given, f"entry {given} isn't among the {remaining} that remain", kept)
        if remaining <= through:  # the caller never saw the undone entries, but may see their replacements
            through = given
        else:
            item: JournalItem
            for item in page["items"]:  # type: ignore[assignment]
                if with_records and item["type"] == "game":
                    item["records"] = await _records(transport, item, given)
                given = item["position"]
                yield item
            through = page["through"]
        page = await _page(transport, through, _POLL_S)


async def _page(transport: Transport, after: int, wait_s: int) -> t.JournalPage:
    query = {"after": after, "wait_ms": wait_s * 1000}
    reply = await transport.request("GET", "/v1/journal", query=query, held_s=wait_s, patience_s=inf)
    page: t.JournalPage = reply.json()
    return page


async def _position_of(transport: Transport, hash: str) -> int | None:
    reply = await fetch_proofs(transport, [hash], since=0, patience_s=inf)
    checkpoint = checkpoints.parse(reply["checkpoint"])
    return checkpoints.proved_position(checkpoint, hash, reply["proofs"].get(hash)) if checkpoint else None


async def _records(transport: Transport, game: t.GameEntry, given: int) -> list[t.Record] | None:
    path, query = "/v1/tables/{}/export".format(quote(game["table"], safe="")), {"game": game["number"]}
    try:
        export = await transport.request("GET", path, query=query, is_slow=True, patience_s=inf)
    except Refused as refusal:
        if refusal.code in ("archive_damaged", "not_found"):
            return None
        raise
    records: list[t.Record] = [json.loads(line) for line in export.content.splitlines()[1:]]
    if all(record["hash"] != game["hash"] for record in records):
        raise JournalChanged(
            given, f"the table of entry {game['position']} no longer has that game", kept=None
        )
    return records
