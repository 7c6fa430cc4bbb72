"""How fast the lobby and a leaderboard answer when they are large, against small ones in the same run.

Two services run side by side, and each request goes to one and then the other. Even the small lists fill
their pages, so both services send as much. Players and tables are made through the commit path. The
ratings are stored directly, as the worker would store them, since playing for them would take hours.
"""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random
from secrets import token_hex
from statistics import median
from time import perf_counter
from typing import Any

import httpx
import typer
import uvloop

from benchmarks.seating import context_of, seat
from benchmarks.service import Service, serving
from engine import wallet
from engine.table.settings import Settings
from engine.wallet import Wallet
from services.features.accounts import directory, sessions
from services.features.accounts.directory import Identity
from services.features.ratings import ratings
from services.features.ratings.rating_model import FEWEST_GAMES
from services.features.ratings.ratings import RatingPoint, Skill, Subject
from services.platform.context import Context
from services.platform.journal.store import ConsumerStore

_GAMES = _RANKED_GAME, *_ = "videtwolle", "vidrasso", "vswp"
_SMALL_TABLES, _SMALL_PLAYERS = 200, 500
_AT_ONCE = 100
_PAGE, _MOST_READS = 20, 5  # as in the browser's lobby/tables.js


@dataclass
class _Browser:
    """Sends the requests of the browser's pages, as a player who sits at one table."""

    http: httpx.Client
    player: str
    players: int
    last_lobby_page: str = ""
    """Its cursor."""

    def get(self, path: str, **query: Any) -> Any:
        return self.http.get(path, params=query).raise_for_status().json()

    def lobby(self, cursor: str = "", **filters: Any) -> str:
        """Reads on until a page is full, as a filter may drop tables. Returns the next page's cursor."""
        shown = 0
        for _ in range(_MOST_READS):
            page = self.get("/v1/tables", cursor=cursor, limit=_PAGE, **filters)
            shown, cursor = shown + len(page["items"]), page["next"] or ""
            if shown >= _PAGE or not cursor:
                break
        return cursor

    def find_the_lobbys_end(self) -> None:
        while following := self.lobby(self.last_lobby_page):
            self.last_lobby_page = following

    def leaders(self, cursor: str = "") -> str:
        page = self.get("/v1/leaderboard", game=_RANKED_GAME, cursor=cursor)
        assert page["items"], "the leaderboard is empty"
        return str(page["next"] or "")


_REQUESTS: dict[str, Callable[[_Browser], object]] = {
    "lobby, first page": _Browser.lobby,
    "lobby, one game": lambda browser: browser.lobby(game=_GAMES[1]),
    "lobby, only where I can sit": lambda browser: browser.lobby(joinable=True),
    "lobby, a stake that a third meet": lambda browser: browser.lobby(max_entry_fee=10),
    "lobby, a stake that none meets": lambda browser: browser.lobby(max_entry_fee=0),
    "lobby, last page": lambda browser: browser.lobby(browser.last_lobby_page),
    "lobby, your seats": lambda browser: browser.get("/v1/me/tables", limit=_PAGE),
    "leaderboard, first page": _Browser.leaders,
    "leaderboard, a page near the end": lambda browser: browser.leaders(str(browser.players - 100)),
    "a player's own ratings": lambda browser: browser.get(f"/v1/players/{browser.player}/ratings"),
}


def main(tables: int = 10_000, players: int = 100_000, rounds: int = 200) -> None:
    """Each table is made by a different player, who sits there and waits."""
    with _filled(_SMALL_TABLES, _SMALL_PLAYERS) as small, _filled(tables, players) as large:
        print(
            f"median ms with {_SMALL_TABLES} tables and {_SMALL_PLAYERS} players; with {tables} and {players}"
        )
        for name, read in ("lobby", _Browser.lobby), ("leaderboard", _Browser.leaders):
            walks = _walk(read, small), _walk(read, large)
            _report(f"{name}, pages not yet cached", zip(*walks, strict=False))
        for browser in small, large:
            browser.find_the_lobbys_end()
        for name, request in _REQUESTS.items():
            _report(name, ((_seconds(request, small), _seconds(request, large)) for _ in range(rounds)))


def _seconds(request: Callable[[_Browser], object], browser: _Browser) -> float:
    began_s = perf_counter()
    request(browser)
    return perf_counter() - began_s


def _walk(read: Callable[[_Browser, str], str], browser: _Browser) -> Iterator[float]:
    """Reads a list from its start, and yields the seconds that each page took."""
    cursor = ""
    while True:
        began_s = perf_counter()
        cursor = read(browser, cursor)
        yield perf_counter() - began_s
        if not cursor:
            return


def _report(name: str, pairs_s: Iterable[tuple[float, float]]) -> None:
    small, large = (median(seconds) * 1000 for seconds in zip(*pairs_s, strict=True))
    print(f"{name:40}{small:7.2f}{large:7.2f}{large / small:7.2f}x")


@contextmanager
def _filled(tables: int, players: int) -> Iterator[_Browser]:
    with serving() as service:
        player, token = uvloop.run(_fill(service, tables, players))
        login = {"Authorization": f"Bearer {token}"}
        with httpx.Client(base_url=service.url, headers=login, trust_env=False, timeout=60) as http:
            yield _Browser(http, player.id, players)


async def _fill(service: Service, tables: int, players: int) -> tuple[Wallet, str]:
    """Returns the first player, and their token."""

    async def add(number: int) -> tuple[Wallet, str]:
        player, token = await _register(context, f"player {number}")
        if number < tables:
            await seat(context, Settings(_GAMES[number % len(_GAMES)]), [player])
        return player, token

    async with context_of(service) as context:
        await _rate(context, [(first := await add(0))[0]])
        for start in range(1, players, _AT_ONCE):
            added = await asyncio.gather(*map(add, range(start, min(players, start + _AT_ONCE))))
            await _rate(context, [player for player, _ in added])
    return first


async def _register(context: Context, name: str) -> tuple[Wallet, str]:
    """Opens a wallet. It skips the search for names that look alike, which is most of a registration."""
    token = sessions.new_token(id := token_hex(8))
    token_hash, grant = sessions.hashed(token), context.settings.starting_balance
    created = await context.wallets.create(id, lambda time: wallet.create(id, token_hash, grant, time.now))
    assert created
    await directory.update(context.database, id, lambda _: Identity(name))
    return created.state, token


async def _rate(context: Context, players: Sequence[Wallet]) -> None:
    store = ConsumerStore(context.database, ratings.CONSUMER)
    rows = {Subject(_RANKED_GAME, player.id).field: store.row(_skill(player)) for player in players}
    while not await store.write(progress := (await store.read())[0], progress, rows):
        pass  # the worker has just stored its own progress


def _skill(player: Wallet) -> Skill:
    history = tuple(RatingPoint(at, 1500) for at in range(FEWEST_GAMES))
    first = Skill()
    return Skill(first.mu * Random(player.id).uniform(0.5, 1.5), first.sigma / 2, FEWEST_GAMES, 0, 0, history)


if __name__ == "__main__":
    typer.run(main)
