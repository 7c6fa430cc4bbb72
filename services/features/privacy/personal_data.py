"""Gathers all that the service holds about one player. It has no hash of a secret, and nobody else's."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from engine.table.hosting import registry
from engine.wallet import Wallet
from events.store.batches import all_of
from events.store.omissions import Omissions
from services.features.accounts import (
    accounts,
    acts,
    admission,
    directory,
    invitations,
    moderators,
    player_routes,
    sessions,
)
from services.features.accounts.accounts import OpenIdLink
from services.features.accounts.acts import Act
from services.features.accounts.player_routes import Me
from services.features.accounts.session_routes import OpenSession
from services.features.chat import chat
from services.features.chat.chat import Message
from services.features.history import history, statement
from services.features.history.history import Played
from services.features.history.statement import Item
from services.features.matchmaking import challenges, seek_store
from services.features.matchmaking.challenges import Challenge
from services.features.matchmaking.seek_store import Seek
from services.features.moderation import reports
from services.features.notices import notices
from services.features.notices import routes as notice_routes
from services.features.notices.routes import Notice
from services.features.ratings import ratings
from services.features.ratings import routes as rating_routes
from services.features.ratings.ratings import Subject
from services.features.ratings.routes import Rating
from services.features.tables import makers, open_tables
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.http.gaps import Gap, Losses
from services.platform.http.json_io import encode
from services.platform.http.openapi import ShownRecord
from services.platform.http.paging import Page

_PAGE = 200

_ReadPage = Callable[[str, int], Awaitable[Page[Any]]]


class OwnMessage(Struct, frozen=True):
    """Something that you said at a table."""

    table: str
    message: Message


class OwnReport(Struct, frozen=True):
    """A report that you made about `player`, and that is still waiting."""

    at: int
    player: str
    text: str


class MadeTable(Struct, frozen=True):
    """An open table that you made, and the network address that you made it from, while that is kept."""

    table: str
    address: str | None


class OwnInvitation(Struct, frozen=True):
    """An invitation that you made to a `table`, and the ids of the newcomers who used it."""

    created_at: int
    table: str | None
    used_by: Sequence[str]


class _Summary(Struct, frozen=True):
    exported_at: int
    player: Me
    former_names: Sequence[str]
    created_at: int
    banned: bool
    ban_reason: str | None
    banned_until: int | None
    silenced: bool
    moderator: bool
    invited_by: str | None
    invitations: Sequence[OwnInvitation]
    openid: OpenIdLink | None
    sessions: Sequence[OpenSession]
    notices: Sequence[Notice]
    chat: Sequence[OwnMessage]
    reports: Sequence[OwnReport]
    acts: Sequence[Act]
    challenges: Sequence[Challenge]
    seek: Seek | None
    tables_made: Sequence[MadeTable]
    ratings: Sequence[Rating]


class PersonalData(_Summary, frozen=True):
    """All that the service holds about you.

    `acts` are what staff have done to you, and what you have done as a moderator. `games` and `statement`
    are newest first, and `wallet_records` oldest first. `lost` marks records that can't be read.
    """

    games: Sequence[Played]
    statement: Sequence[Item]
    wallet_records: Sequence[ShownRecord]
    lost: Sequence[Gap]


async def export(context: Context, wallet: Wallet, token: str) -> AsyncIterator[bytes]:
    """`PersonalData` as JSON, in chunks, so that a long history takes no more memory than a short one."""
    summary = await _summary(context, wallet, token)  # so that a refusal comes before the download begins
    lists: dict[str, _ReadPage] = {
        "games": partial(history.page, context, wallet.id, True, 0, None, whole=True),
        "statement": partial(statement.page, context, wallet.id, 0, None),
        "wallet_records": partial(_records, context, wallet),
    }

    async def chunks() -> AsyncIterator[bytes]:
        lost: list[Gap] = []
        yield encode(summary).removesuffix(b"}")
        for name, read in lists.items():
            yield f',"{name}":['.encode()
            async for chunk in _items(read, lost):
                yield chunk
            yield b"]"
        yield b',"lost":' + encode(lost) + b"}"

    return chunks()


async def _items(read: _ReadPage, lost: list[Gap]) -> AsyncIterator[bytes]:
    """The items of every page, separated by commas. Their gaps are added to `lost`."""
    cursor: str | None = ""
    separator = b""
    while cursor is not None:
        page = await read(cursor, _PAGE)
        lost += page.lost
        if page.items:
            yield separator + b",".join(map(encode, page.items))
            separator = b","
        cursor = page.next


async def _records(context: Context, wallet: Wallet, cursor: str, limit: int) -> Page[ShownRecord]:
    after = int(cursor or 0)
    last = min(wallet.seq, after + limit)
    reading = context.reader.page(WALLETS.stream(wallet.id), after + 1, last)
    found = await Losses(context.reader).or_gap(reading, Gap("wallet", player=wallet.id))
    following = str(last) if last < wallet.seq else None
    if isinstance(found, Gap):
        return Page([], following, lost=(found,))
    return Page([stored.public for stored in found], following)


async def _summary(context: Context, wallet: Wallet, token: str) -> _Summary:
    player, whole = wallet.id, Omissions(context.database, allowed=False)
    account, identity = (
        await accounts.of(context, player).read(),
        await directory.read(context.database, player),
    )
    skills = await ratings.skills(context.database, [Subject(game.id, player) for game in registry.games()])
    waiting, own_hash = await seek_store.of(context, player).read(), sessions.hashed(token)
    origin = await admission.origin_of(context, player).read()

    async def made(table: str) -> MadeTable:
        return MadeTable(table, await makers.address_of(context.database, TABLES.stream(table)))

    return _Summary(
        exported_at=await context.now(),
        player=await player_routes.describe(context, wallet),
        former_names=identity.former_names if identity else (),
        created_at=wallet.created_at,
        banned=wallet.banned,
        ban_reason=account.ban_reason if wallet.banned and account.ban_reason else None,
        banned_until=wallet.banned_until,
        silenced=account.silenced,
        moderator=await moderators.includes(context, player),
        invited_by=origin.by if origin else None,
        invitations=[
            OwnInvitation(one.created_at, one.table, [use.player for use in one.used])
            for one in await invitations.book_of(context, player).read()
        ],
        openid=account.openid,
        sessions=[
            OpenSession(
                sessions.id_of(one.token_hash), one.created_at, one.device, one.token_hash == own_hash
            )
            for one in sessions.all_open(wallet, account)
        ],
        notices=[await notice_routes.shown(context, one) for one in await notices.read(context, player)],
        chat=[OwnMessage(*said) for said in await chat.written_by(context, player)],
        reports=[
            OwnReport(one.made_at, one.about, one.text)
            for one in await reports.pending(context).read()
            if one.by == player
        ],
        acts=_acts_shown(player, await acts.about(context, player)),
        challenges=await challenges.of_player(context, player, whole),
        seek=waiting.seek if waiting else None,
        tables_made=await all_of(await open_tables.made_by(context, player, whole), made),
        ratings=rating_routes.summarised(skills, skills).items,
    )


def _acts_shown(player: str, found: Sequence[Act]) -> list[Act]:
    """Hides which moderator acted on the player, and that the player was reported."""
    return [
        act if act.by == player else replace(act, by="staff")
        for act in found
        if act.by == player or act.what != "dismiss_report"
    ]
