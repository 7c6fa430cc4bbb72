"""The API's routes, as methods."""

import asyncio
import logging
import os
import re
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from time import monotonic
from typing import Any, Literal, Self, Unpack
from urllib.parse import quote

from croupier_client import types as t
from croupier_client.entropy import Secrets
from croupier_client.errors import CroupierError, Refused
from croupier_client.evidence import Keys, Receipts
from croupier_client.feed import FeedFollower
from croupier_client.journal.checker import JournalChecker
from croupier_client.journal.following import JournalItem, follow
from croupier_client.journal.schedule import JournalSchedule
from croupier_client.journal.store import JournalStatus, JournalStore
from croupier_client.table import AsyncTable, Listener
from croupier_client.transport import Transport

DEFAULT_URL = "http://127.0.0.1:8000"
_LOOK_EVERY_S = 0.5

Moment = int | str | None
"""Milliseconds since the epoch, or an ISO 8601 date or time."""
log = logging.getLogger("croupier_client")


class AsyncClient:
    """A client for one player, or for a spectator if it has no token. Use it in `async with`.

    `url` may list several nodes, and is `$CROUPIER_URL` by default. Signed receipts and the journal's
    checkpoint are saved in `folder`. Each attempt at a request may take `timeout_s`. Retries go on for
    `patience_s`, or for ever if it is None.
    """

    def __init__(
        self,
        url: str | Sequence[str] | None = None,
        token: str | None = None,
        *,
        folder: str | Path | None = None,
        timeout_s: float = 15,
        patience_s: float | None = 60,
    ) -> None:
        url = url or os.environ.get("CROUPIER_URL") or DEFAULT_URL
        self._transport = Transport([url] if isinstance(url, str) else url, token, timeout_s, patience_s)
        self._folder = None if folder is None else Path(folder)
        self._keys, self._secrets = Keys(self._transport, self._folder), Secrets()
        self._feed = FeedFollower(self._transport, self._secrets)
        store = JournalStore(self._folder)
        self._checker = JournalChecker(self._transport, self._keys, store)
        self._checks = JournalSchedule(self._checker, store)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Closes the client's connections. The player keeps any seats."""
        await self._feed.close()
        await self._checks.close()
        await self._transport.close()

    @property
    def token(self) -> str | None:
        """The token that this client sends, or None for a spectator."""
        return self._transport.token

    @property
    def retries(self) -> int:
        """How many retries this client has made."""
        return self._transport.retries

    async def request(self, /, method: str, path: str, body: object = None, **query: Any) -> Any:
        """Calls any route, with retries.

        Use it for routes that have no method here, such as the operator's.
        """
        reply = await self._transport.request(method, path, body, query)
        return reply.json() if reply.content else None

    # Your account

    async def register(
        self, name: str, password: str | None = None, *, invitation: str | None = None, key: str | None = None
    ) -> t.SignedIn:
        """Registers a player, and signs this client in as them.

        For a day, repeating the call with the same `key` returns the same player. A key must be long and
        random. A club may require an `invitation`: give its code or its link.
        """
        body = {"name": name, "password": password}
        body |= {"invitation": _code_in(invitation)} if invitation else {}
        reply = await self._transport.request("POST", "/v1/players", body, key=key)
        return self._use_login(reply.json())

    async def sign_in(self, name: str, password: str) -> t.SignedIn:
        """Signs this client in with a name and a password."""
        return self._use_login(
            await self.request("POST", "/v1/sessions", {"name": name, "password": password})
        )

    async def sign_in_with(
        self, id_token: str, *, nonce: str | None = None, name: str | None = None
    ) -> t.SignedIn:
        """Signs in with an ID token from the service's OpenID provider. A first visit registers `name`."""
        body = {"id_token": id_token, "nonce": nonce, "name": name}
        return self._use_login(await self.request("POST", "/v1/sessions", body))

    async def link_login(
        self, id_token: str, *, nonce: str | None = None, password: str | None = None
    ) -> t.Me:
        """Links the login in an ID token to this player. If they have a `password`, give it."""
        body = {"id_token": id_token, "nonce": nonce, "password": password}
        return await self.request("PUT", "/v1/me/openid", body)

    async def recover(self, name: str, recovery_code: str, password: str) -> t.SignedIn:
        """Sets a new password with a recovery code, and signs this client in."""
        body = {"name": name, "recovery_code": recovery_code, "password": password}
        return self._use_login(await self.request("POST", "/v1/sessions/recovery", body))

    async def reset_password(self, link: str, password: str) -> t.SignedIn:
        """Sets a new password with the link that the operator made, and signs this client in."""
        body = {"code": _code_in(link), "password": password}
        return self._use_login(await self.request("POST", "/v1/sessions/reset", body))

    async def link_device(self) -> t.SignedIn:
        """Returns a new token for this player, to use on another device."""
        return await self.request("POST", "/v1/sessions/link")

    async def set_password(self, password: str, current: str | None = None) -> str:
        """Sets the password, and returns a new recovery code."""
        reply = await self.request("PUT", "/v1/me/password", {"password": password, "current": current})
        return str(reply["recovery_code"])

    async def sessions(self) -> list[t.OpenSession]:
        """The sessions that are signed in as you."""
        return await self._items("/v1/sessions")

    async def end_session(self, id: str = "current") -> None:
        """Signs a session out. By default that is this client's own."""
        await self.request("DELETE", _path("/v1/sessions/{}", id))

    async def me(self) -> t.Me:
        """Your name, balance and seats."""
        return await self.request("GET", "/v1/me")

    async def rename(self, name: str) -> t.Me:
        """Changes your name."""
        return await self.request("PATCH", "/v1/me", {"name": name})

    async def export_personal_data(self) -> dict[str, Any]:
        """Downloads all that the service holds about you."""
        return dict((await self._transport.request("GET", "/v1/me/export", is_slow=True)).json())

    async def erase_account(self) -> None:
        """Erases your account for good. You leave every table and tournament, and all your logins end."""
        try:
            await self._transport.request("DELETE", "/v1/me", is_slow=True)
        except Refused as refusal:
            if "has been erased" not in refusal.detail:  # otherwise an earlier attempt's reply was lost
                raise

    async def declare_bot(self) -> t.Me:
        """From now on, and for good, this account is shown as a bot."""
        return await self.request("PATCH", "/v1/me", {"bot": True})

    async def claim_grant(self) -> t.Me:
        """Claims the daily grant, which is for a player who has run out of ISK."""
        return await self.request("POST", "/v1/me/grant")

    def statement(self, since: Moment = None, until: Moment = None) -> AsyncIterator[t.Item]:
        """What you have been granted, and have won and lost."""
        return self._pages("/v1/me/statement", since=since, until=until)

    async def wallet_records(self, after: int = 0, limit: int = 1000) -> list[t.Record]:
        """The records of your wallet's log, oldest first."""
        return await self._items("/v1/me/events", after=after, limit=limit)

    def notices(self) -> AsyncIterator[t.Notice]:
        """What happened to your seats, entries and ISK while you were away, newest first."""
        return self._pages("/v1/me/notices")

    async def mark_read(self, through: int) -> None:
        """Marks the notice with this id as read, and all before it."""
        await self.request("PUT", "/v1/me/notices/read", {"through": through})

    def feed(self) -> AsyncGenerator[t.Feed, None]:
        """Yields your turns, challenges and tournaments: at once, and again whenever they change."""
        return self._feed.frames()

    # Players and games

    async def club(self) -> t.Club:
        """Whether registration is open, by invitation or closed."""
        return await self.request("GET", "/v1/club")

    async def invite_newcomer(self, table: str) -> t.NewInvitation:
        """At a club that admits by invitation, makes a link that leads a newcomer to this table."""
        return await self.request("POST", _path("/v1/tables/{}/invitations", table))

    async def find_player(self, name: str) -> t.Player | None:
        """The player with this name, in any case, or None."""
        return next(iter(await self._items("/v1/players", name=name)), None)

    def players(self, prefix: str = "") -> AsyncIterator[t.Player]:
        """The players whose names start with `prefix`."""
        return self._pages("/v1/players", prefix=prefix)

    async def profile(self, player: str) -> t.Profile:
        """What anyone may know about the player with this id."""
        return await self.request("GET", _path("/v1/players/{}/profile", player))

    def history(self, player: str, since: Moment = None, until: Moment = None) -> AsyncIterator[t.Played]:
        """The games of the player with this id, newest first."""
        return self._pages(_path("/v1/players/{}/games", player), since=since, until=until)

    async def games(self) -> list[t.GameOffer]:
        """The games that the service offers."""
        return await self._items("/v1/games")

    async def judge(self, game: str, question: Mapping[str, Any]) -> dict[str, Any]:
        """Asks a game who would win with some hands, without playing."""
        return await self.request("POST", _path("/v1/games/{}/judge", game), question)

    async def read_deck(self, game: str, file: bytes) -> list[dict[str, Any]]:
        """Reads a file of add-on cards, and returns them as a table's options take them."""
        return await self.request("POST", _path("/v1/games/{}/deck", game), file)

    # Tables

    def table(
        self,
        id: str,
        listener: Listener | None = None,
        *,
        story: bool = False,
        chat: bool = False,
        presence: bool = False,
    ) -> AsyncTable:
        """A table to play or watch at.

        `story`, `chat` and `presence` add those to what `listener` receives.
        """
        if not re.fullmatch("[0-9a-f]{1,32}", id):
            raise ValueError(f"{id!r} is no table's id.")
        receipts = Receipts(self._transport, self._keys, id, self._folder)
        wanted = {"story": story, "chat": chat, "presence": presence}
        return AsyncTable(
            self._transport, self._secrets, self._feed, receipts, self._checks, id, listener, wanted
        )

    async def create_table(self, **settings: Unpack[t.Settings]) -> t.View:
        """Makes a table. It doesn't seat you."""
        return await self.request("POST", "/v1/tables", settings)

    def lobby(
        self,
        game: str | None = None,
        status: t.Status | None = None,
        joinable: bool = False,
        max_entry_fee: int | None = None,
    ) -> AsyncIterator[t.View]:
        """The listed tables that match these filters."""
        return self._pages(
            "/v1/tables", game=game, status=status, joinable=joinable, max_entry_fee=max_entry_fee
        )

    def my_tables(self) -> AsyncIterator[t.View]:
        """The tables where you sit, and those that you made and are still open."""
        return self._pages("/v1/me/tables")

    async def view(self, table: str, at: int | None = None, seat: int | None = None) -> t.View:
        """A table as you may see it: now or after record `at`, and from your own seat or from `seat`."""
        return await self.request("GET", _path("/v1/tables/{}", table), at=at, seat=seat)

    async def send(self, table: str, command: Mapping[str, Any]) -> t.View:
        """Sends one command over HTTP. Give it an `id` if you may send it again yourself."""
        command = {"id": token_hex(12), **command}
        key = command.pop("id")
        reply = await self._transport.request(
            "POST", _path("/v1/tables/{}/commands", table), command, key=key
        )
        return reply.json()

    async def records(self, table: str, after: int = 0) -> AsyncIterator[t.Record]:
        """A table's records after this one, oldest first."""
        while page := await self._items(_path("/v1/tables/{}/events", table), after=after):
            for record in page:
                yield record
            after = page[-1]["seq"]

    async def story(
        self, table: str, after: int = 0, seat: int | None = None, all: bool | None = None
    ) -> t.Story:
        """A table's records after this one, told in sentences."""
        return await self.request("GET", _path("/v1/tables/{}/story", table), after=after, seat=seat, all=all)

    def results(self, table: str) -> AsyncIterator[t.Result]:
        """The results of a table's games."""
        return self._pages(_path("/v1/tables/{}/games", table))

    async def export(self, table: str, game: int | None = None) -> bytes:
        """Downloads the log of a table, or of one of its games, for `croupier verify`."""
        path = _path("/v1/tables/{}/export", table)
        return (await self._transport.request("GET", path, query={"game": game}, is_slow=True)).content

    async def verification(self, table: str, game: int) -> dict[str, Any]:
        """The service's own verdict on one game's log."""
        path = _path("/v1/tables/{}/verification", table)
        return dict((await self._transport.request("GET", path, query={"game": game}, is_slow=True)).json())

    async def bot_levels(self, table: str) -> list[t.Level]:
        """The levels of the house's bots that may play for this table's stakes."""
        return await self._items(_path("/v1/tables/{}/bots", table))

    async def receipt(self, table: str, seq: int | None = None) -> str:
        """A signed receipt for a table's record `seq`, or for its latest."""
        return str((await self.request("GET", _path("/v1/tables/{}/receipt", table), seq=seq))["receipt"])

    # Chat

    async def say(self, table: str, text: str) -> t.Message:
        """Posts a message in a table's chat."""
        return await self.request("POST", _path("/v1/tables/{}/chat", table), {"text": text})

    async def chat(self, table: str) -> list[t.Message]:
        """A table's recent messages."""
        return await self._items(_path("/v1/tables/{}/chat", table))

    async def delete_message(self, table: str, message: str) -> None:
        """Deletes a chat message, by its id."""
        await self.request("DELETE", _path("/v1/tables/{}/chat/{}", table, message))

    async def report(self, table: str, message: str) -> None:
        """Reports a chat message to the staff, by its id."""
        await self.request("PUT", _path("/v1/tables/{}/chat/{}/report", table, message))

    async def report_player(self, player: str, text: str = "") -> None:
        """Reports a player to the staff, by their id."""
        await self.request("POST", _path("/v1/players/{}/reports", player), {"text": text})

    async def silence(self, table: str, player: str, silenced: bool = True) -> None:
        """Stops a player from chatting at a table, or with False lets them again."""
        await self.request("PUT" if silenced else "DELETE", _path("/v1/tables/{}/silenced/{}", table, player))

    async def mute(self, player: str, muted: bool = True) -> None:
        """Mutes a player, or with False unmutes them."""
        await self.request("PUT" if muted else "DELETE", _path("/v1/me/muted/{}", player))

    # Challenges

    async def challenge(
        self, opponent: str, buy_in: int | None = None, **settings: Unpack[t.Settings]
    ) -> t.Challenge:
        """Challenges a player by name. The table is unlisted, unless you pass `listed=True`."""
        offer = {
            "name": opponent,
            "settings": settings,
            "buy_in": buy_in,
            "commitment": self._commit(),
        }
        return await self.request("POST", "/v1/challenges", offer)

    async def challenges(self) -> list[t.Challenge]:
        """Your open and recently answered challenges, sent and received."""
        return await self._items("/v1/challenges")

    async def read_challenge(self, id: str) -> t.Challenge:
        """A challenge that you sent or received."""
        return await self.request("GET", _path("/v1/challenges/{}", id))

    async def accept(self, challenge: str) -> t.Challenge:
        """Accepts a challenge, which seats both players at its `table`."""
        body = {"commitment": self._commit()}
        return await self.request("POST", _path("/v1/challenges/{}/accept", challenge), body)

    async def decline(self, challenge: str) -> t.Challenge:
        """Declines a challenge, or cancels one that you made."""
        return await self.request("DELETE", _path("/v1/challenges/{}", challenge))

    # Ratings and quick pairing

    def leaderboard(self, game: str) -> AsyncIterator[t.Leader]:
        """A game's rated players, best first."""
        return self._pages("/v1/leaderboard", game=game)

    async def ratings(self, player: str) -> list[t.Rating]:
        """A player's rating at each game."""
        return await self._items(_path("/v1/players/{}/ratings", player))

    async def quick_pair(
        self,
        game: str,
        stake: int | None = None,
        turn_ms: int | None = None,
        *,
        bots: bool = False,
        partner: str | None = None,
    ) -> str:
        """Waits for a seat at a rated table, and returns its id. With `bots`, accepts bots once offered."""
        wish = {"game": game, "stake": stake, "turn_ms": turn_ms, "commitment": self._commit()}
        wish |= {"partner": partner} if partner else {}
        try:
            return await self._table_of(await self.request("POST", "/v1/me/seek", wish), bots)
        except asyncio.CancelledError:  # the feed would keep the seek alive, and seat a player who has gone
            with suppress(CroupierError, TimeoutError):
                await asyncio.wait_for(self.stop_seeking(), self._transport.timeout_s)
            raise

    async def _table_of(self, seek: t.Seek, bots: bool) -> str:
        bots_at_s = monotonic() + (seek["bots_at"] - seek["since"]) / 1000
        while not (table := seek["table"]):
            if seek["why_failed"]:
                raise Refused({"code": "cannot_sit", "status": 409, "detail": seek["why_failed"]})
            await asyncio.sleep(_LOOK_EVERY_S)
            if bots and monotonic() > bots_at_s:
                try:
                    await self.request("PUT", "/v1/me/seek/bots")
                except Refused as refusal:
                    if refusal.code != "stakes_too_high":
                        raise
                    bots = False  # none plays for this stake, so only a person will do
            seek = await self.request("GET", "/v1/me/seek")
        return table

    async def stop_seeking(self) -> None:
        """Stops waiting for quick pairing."""
        await self.request("DELETE", "/v1/me/seek")

    # Tournaments

    async def create_tournament(self, **settings: Unpack[t.NewTournament]) -> t.TournamentView:
        """Makes a tournament, with you as its host. It doesn't enter you."""
        return await self.request("POST", "/v1/tournaments", settings)

    def tournaments(self, status: t.Stage | None = None) -> AsyncIterator[t.TournamentSummary]:
        """The listed tournaments, or only those with this `status`."""
        return self._pages("/v1/tournaments", status=status)

    async def my_tournaments(self) -> list[t.TournamentSummary]:
        """The unfinished tournaments that you have entered or host."""
        return await self._items("/v1/me/tournaments")

    async def tournament(self, id: str) -> t.TournamentView:
        """A tournament, with its settings and standings."""
        return await self.request("GET", _path("/v1/tournaments/{}", id))

    async def tournament_round(self, id: str, number: int) -> t.RoundView:
        """The matches and byes of one round. Rounds count from 1."""
        return await self.request("GET", _path("/v1/tournaments/{}/rounds/{}", id, str(number)))

    async def send_to_tournament(
        self, id: str, command: Literal["join", "withdraw", "start", "cancel"], *, partner: str | None = None
    ) -> t.TournamentView:
        """In a game of teams, `join` may name a `partner` by id."""
        body: dict[str, Any] = {"type": command} | ({"partner": partner} if partner else {})
        if command == "join":
            body["commits"] = True
            self._feed.start()
        return await self.request("POST", _path("/v1/tournaments/{}/commands", id), body)

    async def export_tournament(self, id: str) -> bytes:
        """Downloads the logs of a tournament and its tables as one file, for `croupier verify`."""
        return (
            await self._transport.request("GET", _path("/v1/tournaments/{}/export", id), is_slow=True)
        ).content

    # The journal

    def journal(
        self, after: int = -1, *, hash: str | None = None, records: bool = False
    ) -> AsyncGenerator[JournalItem, None]:
        """Yields the journal's entries after this position, and then each new one, for ever.

        It waits out any outage, whatever `patience_s` is. It raises `JournalChanged` if a restore undoes an
        entry that it has yielded, or if the entry at `after` no longer has this `hash`. With `records`, each
        game also has its records.
        """
        return follow(self._transport, after, hash, records)

    async def check_journal(self) -> JournalStatus:
        """Checks now that the journal has only grown, and has each game that this client saw settled.

        The result has the games that are still `pending`, and all the `faults` that have been found so far.
        """
        return await self._checker.check()

    async def proof(self, table: str, game: int) -> str:
        """Downloads the proof that a game is in the journal, for `croupier verify --proof`."""
        path = _path("/v1/tables/{}/proof", table)
        return (await self._transport.request("GET", path, query={"game": game})).text

    def _commit(self) -> str:
        """Returns a commitment for a table that doesn't exist yet, and follows the feed in order to reveal
        it."""
        self._feed.start()
        return self._secrets.commit()

    def _use_login(self, login: t.SignedIn) -> t.SignedIn:
        self._transport.token = login["token"]
        self._feed.reconnect()
        return login

    async def _items(self, path: str, **query: Any) -> list[Any]:
        return list((await self.request("GET", path, **query))["items"])

    async def _pages(self, path: str, **query: Any) -> AsyncIterator[Any]:
        cursor = ""
        while cursor is not None:
            page = await self.request("GET", path, cursor=cursor, **query)
            for gap in page.get("lost", ()):
                log.warning("the service has lost the records of an item in %s: %s", path, gap)
            for item in page["items"]:
                yield item
            cursor = page["next"]


def _code_in(link_or_code: str) -> str:
    found = re.search(r"#/(?:join|reset)/(\w+)", link_or_code)
    return found[1] if found else link_or_code


def _path(template: str, *parts: str) -> str:
    return template.format(*(quote(part, safe="") for part in parts))
