"""Runs a bot: a function from a view to a move."""

import asyncio
import inspect
import logging
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any, cast

from croupier_client import account
from croupier_client.client import DEFAULT_URL, AsyncClient
from croupier_client.errors import CroupierError, Refused
from croupier_client.table import AsyncTable, is_my_turn
from croupier_client.types import Challenge, Feed, SeatView, View

Strategy = Callable[[Any], Mapping[str, Any] | Awaitable[Mapping[str, Any]]]

_IDLE_S = 600  # with no game dealt, after which a seat is given up; or a turn's time, if that is longer

log = logging.getLogger("croupier_client")


class Bot:
    """Plays for a client's player, at up to `most_tables` at once.

    A plain `choose` runs on a thread, one call at a time. With `games`, it leaves each table after so many.
    """

    def __init__(
        self,
        client: AsyncClient,
        choose: Strategy,
        *,
        accept: Callable[[Challenge], bool] = lambda challenge: True,
        most_tables: int = 8,
        games: int | None = None,
    ) -> None:
        self._client, self._choose, self._accept = client, choose, accept
        self._most_tables, self._games = most_tables, games
        self._playing: set[str] = set()
        self._answered: set[str] = set()
        self._thinking = asyncio.Lock()

    async def serve(self) -> None:
        """Plays wherever it has a seat, and answers challenges, until it is cancelled or something fails."""
        player = (await self._client.me())["id"]
        try:
            async with asyncio.TaskGroup() as tasks:
                async for feed in self._client.feed():
                    for table in [*feed["tables"], *await self._answer(player, feed)]:
                        if table not in self._playing:
                            self._playing.add(table)
                            tasks.create_task(self.play(table))
        except ExceptionGroup as group:
            raise group.exceptions[0] from group.exceptions[0].__cause__

    async def play(self, table_id: str, buy_in: int | None = None) -> None:
        """Plays at one table until it has no seat there. With a `buy_in`, it first sits if it has none."""
        try:
            async with self._client.table(table_id) as table:
                if buy_in is not None and not table.view["you"]:
                    await table.sit(buy_in)
                await self._stay(table)
        finally:
            self._playing.discard(table_id)

    async def _answer(self, player: str, feed: Feed) -> list[str]:
        """Gives the tables of the challenges that it accepts."""
        tables: list[str] = []
        self._answered &= {challenge["id"] for challenge in feed["challenges"]}
        for challenge in feed["challenges"]:
            id, name = challenge["id"], challenge["challenger"]["name"]
            is_unfinished = challenge["status"] == "accepted" and not challenge["table"]
            if challenge["opponent"]["id"] != player or id in self._answered:
                continue
            self._answered.add(id)
            try:
                has_room = len(self._playing) + len(tables) < self._most_tables
                if is_unfinished or (challenge["status"] == "open" and has_room and self._accept(challenge)):
                    with suppress(Refused):
                        await self._client.claim_grant()  # in case it has lost everything
                    tables += filter(None, [(await self._client.accept(id))["table"]])
                elif challenge["status"] == "open":
                    await self._client.decline(id)
            except Refused as refusal:
                log.warning("Can't play %s: %s", name, refusal)
                with suppress(Refused):
                    await self._client.decline(id)
        return tables

    async def _stay(self, table: AsyncTable) -> None:
        if not (view := table.view)["you"]:
            return
        log.info("Playing %s at table %s", view["game"], table.id)
        player, played, seen = _own_seat(view)["player"], set[int](), 0
        earlier = view["last_result"]["number"] if view["last_result"] else 0
        while await _has_news(table, seen) and (view := table.view)["you"]:
            seen, seat, result = view["seq"], _own_seat(view), view["last_result"]
            if (
                result
                and result["number"] > earlier
                and any(one["player"] == player for one in result["players"])
            ):
                played.add(result["number"])
            is_between = view["status"] == "waiting" and not view["lock_seq"]
            is_stranded = is_between and (
                seat["stack"] < view["entry_fee"] or (result and len(view["seats"]) == 1)
            )
            if len(played) == self._games or is_stranded:
                break
            is_in_last = len(played) + 1 == self._games and view["status"] == "playing" and seat["dealt_in"]
            if is_in_last and not seat["sitting_out"]:  # or the next game might be dealt before it has left
                with suppress(Refused):
                    await table.send({"type": "sit_out"})
                    continue
            if is_my_turn(view):
                await table.play(await self._think(view), view)
            elif seat["sitting_out"] and is_between and view["rematch"] == "ask":
                with suppress(Refused):
                    await table.send({"type": "sit_in"})
        await table.leave()
        log.info("Left table %s", table.id)

    async def _think(self, view: View) -> Mapping[str, Any]:
        move: Any
        own = deepcopy(view)  # so that it may change what it is given
        if inspect.iscoroutinefunction(self._choose):
            move = self._choose(own)
        else:
            async with self._thinking:
                move = await asyncio.to_thread(cast(Any, self._choose), own)
        move = await move if inspect.isawaitable(move) else move
        if not isinstance(move, Mapping):
            raise TypeError(
                f"A strategy returns a move, such as one of view['you']['legal'], and not {move!r}."
            )
        return move


async def _has_news(table: AsyncTable, seen: int) -> bool:
    """False if the table has waited too long for a game."""
    view = table.view
    is_idle = view["status"] == "waiting" and view["next_deal_at"] is None and view["game_number"] > 0
    with suppress(TimeoutError):
        async with asyncio.timeout(max(_IDLE_S, (view["turn_ms"] or 0) / 1000) if is_idle else None):
            return bool(await table.wait_for(lambda view: view["seq"] > seen))
    return False


def _own_seat(view: View) -> SeatView:
    return next(seat for seat in view["seats"] if view["you"] and seat["seat"] == view["you"]["seat"])


def run(
    choose: Strategy,
    name: str,
    table: str | None = None,
    games: int | None = None,
    *,
    url: str | Sequence[str] | None = None,
    folder: str | Path | None = None,
    buy_in: int = 1000,
    accept: Callable[[Challenge], bool] = lambda challenge: True,
    most_tables: int = 8,
) -> None:
    """Waits for challenges until Ctrl-C. With a `table`, it sits there instead, and returns once it has left.

    Its account is declared a bot, and is kept in `folder` with its receipts.
    """
    urls = [url] if isinstance(url, str) else list(url or [os.environ.get("CROUPIER_URL") or DEFAULT_URL])
    home = Path(folder) if folder else account.usual_folder(urls[0], name)

    async def main() -> None:
        async with AsyncClient(urls, patience_s=10) as newcomer:
            token = await account.token_for(newcomer, home, name)
        async with AsyncClient(urls, token, patience_s=10) as client:  # a wrong address shouldn't hang
            me = await client.declare_bot()
        log.info("%s is ready, with %s ISK. Its account is in %s", me["name"], me["balance"], home)
        async with AsyncClient(urls, token, folder=home, patience_s=None) as client:
            bot = Bot(client, choose, accept=accept, most_tables=most_tables, games=games)
            if table is None:
                return await bot.serve()
            view = await client.view(table)
            stack = min(max(buy_in, view["entry_fee"]), view["max_buy_in"] or me["balance"], me["balance"])
            return await bot.play(table, stack)

    if not log.hasHandlers():
        log.addHandler(logging.StreamHandler())
        log.setLevel(logging.INFO)
    try:
        asyncio.run(main())
    except KeyboardInterrupt:
        log.info("Stopped. Any seats are kept, and the next run goes on there.")
    except CroupierError as error:
        if isinstance(error, Refused) and error.code == "unauthorized":
            error.add_note(
                f"The service doesn't know the token in {home}. Delete that folder to start afresh."
            )
        raise
