"""Chat at a table, and the means to keep it civil."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Request, Response
from msgspec import Meta, Struct

from engine.table import Table
from events.store.omissions import Omissions, from_first
from events.store.pacing import pace
from services.features.accounts import accounts
from services.features.chat import chat
from services.features.chat.chat import LONGEST_TEXT, Message, Report
from services.features.matchmaking import challenges
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.node import (
    actor,
    address_of,
    bill,
    caller,
    known_id,
    limits_of,
    node_of,
    require_operator,
    viewer,
)
from services.platform.http.openapi import described
from services.platform.http.parameters import IdempotencyKey

router = APIRouter(prefix="/v1", tags=["chat"])

_NO_CONTENT = described(None, status=204, errors=[404, 409], token="required")


class Remark(Struct, frozen=True, forbid_unknown_fields=True):
    text: Annotated[str, Meta(max_length=LONGEST_TEXT)]


class Messages(Struct, frozen=True):
    """A table's recent chat, oldest first, and the ids of the players who are `silenced` there."""

    items: Sequence[Message]
    silenced: Sequence[str]


class Reports(Struct, frozen=True, omit_defaults=True):
    """If `partial`, the shard that holds the reports is down."""

    items: Sequence[Report]
    partial: bool = False


@router.post(
    "/tables/{id}/chat", **described(Message, body=Remark, status=201, errors=[404], token="required")
)
async def say(request: Request, id: str, key: IdempotencyKey = None) -> Response:
    speaker = await actor(request)
    limits_of(request).messages.charge(speaker.id, address_of(request))
    text, table = parse(await body_of(request), Remark).text, await _table(request, id)
    with bill(request, speaker.id):
        return reply(await chat.say(node_of(request).context, table, speaker, text, key), 201)


@router.get("/tables/{id}/chat", **described(Messages, errors=[404], token="optional"))
async def read_chat(request: Request, id: str) -> Response:
    """Without those whom you have muted, nor, if you have a seat, what spectators say during this game."""
    context, who = node_of(request).context, await viewer(request)
    muted = (await accounts.of(context, who).read()).muted if who else ()
    await pace()
    messages = await chat.recent(context, known_id("table", id))
    table = await _table(request, id)  # after the messages, so that it knows of their games
    silenced = await chat.silenced(context, id).read()
    await pace()
    return reply(Messages(chat.shown(messages, chat.withheld_from(table, who), muted), silenced))


@router.delete("/tables/{id}/chat/{message}", **_NO_CONTENT)
async def delete_message(request: Request, id: str, message: str) -> Response:
    """For its writer, the table's host and the operator."""
    by = await _moderating(request)
    await chat.delete(node_of(request).context, await _table(request, id), by, message)
    return _done()


@router.put("/tables/{id}/chat/{message}/report", **_NO_CONTENT)
async def report_message(request: Request, id: str, message: str) -> Response:
    by = await _moderating(request)
    await chat.report(node_of(request).context, known_id("table", id), by, message)
    return _done()


@router.put("/tables/{id}/silenced/{player}", **_NO_CONTENT)
async def silence_at_table(request: Request, id: str, player: str) -> Response:
    """For the table's host and the operator."""
    return await _set_silenced_at(request, id, player, True)


@router.delete("/tables/{id}/silenced/{player}", **_NO_CONTENT)
async def unsilence_at_table(request: Request, id: str, player: str) -> Response:
    return await _set_silenced_at(request, id, player, False)


@router.put("/me/muted/{player}", **_NO_CONTENT)
async def mute(request: Request, player: str) -> Response:
    """You get neither their messages nor their challenges."""
    return await _set_muted(request, player, True)


@router.delete("/me/muted/{player}", **_NO_CONTENT)
async def unmute(request: Request, player: str) -> Response:
    return await _set_muted(request, player, False)


@router.put("/operator/silenced/{player}", **_NO_CONTENT)
async def silence(request: Request, player: str) -> Response:
    """At every table."""
    return await _set_silenced(request, player, True)


@router.delete("/operator/silenced/{player}", **_NO_CONTENT)
async def unsilence(request: Request, player: str) -> Response:
    return await _set_silenced(request, player, False)


@router.get("/operator/reports", **described(Reports, token="required"))
async def list_reports(request: Request) -> Response:
    await require_operator(request)
    context = node_of(request).context
    with Omissions(context.database):
        return reply(Reports(await chat.reports(context).read()))
    await from_first(context.database, context.clock.read)  # it raises if no other shard is up either
    return reply(Reports((), partial=True))


@router.delete("/operator/reports/{message}", **_NO_CONTENT)
async def dismiss_report(request: Request, message: str) -> Response:
    await require_operator(request)
    await chat.dismiss(node_of(request).context, message)
    return _done()


async def _set_silenced_at(request: Request, id: str, player: str, silenced: bool) -> Response:
    by = await _moderating(request)
    table, player = await _table(request, id), await _known(request, player)
    await chat.set_silenced(node_of(request).context, table, by, player, silenced)
    return _done()


async def _set_muted(request: Request, player: str, muted: bool) -> Response:
    own = (await caller(request)).id
    limits_of(request).moderation.charge(own, address_of(request))
    await accounts.set_muted(node_of(request).context, own, await _known(request, player), muted)
    if muted:
        await challenges.decline_all_from(node_of(request).context, own, player)
    return _done()


async def _set_silenced(request: Request, player: str, silenced: bool) -> Response:
    await require_operator(request)
    await accounts.set_silenced(node_of(request).context, await _known(request, player), silenced)
    return _done()


async def _moderating(request: Request) -> str:
    by = (await actor(request)).id
    limits_of(request).moderation.charge(by, address_of(request))
    await pace()
    return by


async def _table(request: Request, id: str) -> Table:
    return (await node_of(request).context.tables.read(known_id("table", id))).state


async def _known(request: Request, player: str) -> str:
    return (await node_of(request).context.wallets.read_cached(known_id("player", player))).state.id


def _done() -> Response:
    return Response(status_code=204)
