"""Runs a bot: a function from a view to a move."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing, suppress
from pathlib import Path

from croupier_client import account
from croupier_client.client import DEFAULT_URL, AsyncClient
from croupier_client.errors import CroupierError, Refused
from croupier_client.shares import Shares
from croupier_client.sitting import Sitting
from croupier_client.table import AsyncTable
from croupier_client.thinking import Strategy, StrategyRunner
from croupier_client.types import Challenge, Feed, TournamentView

log = logging.getLogger("croupier_client")


class Bot:
    """Plays for a client's player, at up to `most_tables` at once, risking at most `buy_in` at each.

    A plain `choose` runs on a thread, one call at a time, for the earliest deadline first. With `games`, it
    leaves each table after so many.

    It declines a challenger who has `tables_each` of its tables, which by default is a quarter of them. It
    also declines one who has won `isk_share` of its ISK in the last day, counting what is still at stake.
    """

    def __init__(
        self,
        client: AsyncClient,
        choose: Strategy,
        *,
        accept: Callable[[Challenge], bool] = lambda challenge: True,
        buy_in: int = 1000,
        most_tables: int = 8,
        tables_each: int | None = None,
        isk_share: float = 0.2,
        games: int | None = None,
    ) -> None:
        tables_each = max(1, most_tables // 4) if tables_each is None else tables_each
        self._shares = Shares(client, tables_each, isk_share)
        self._client, self._strategy, self._accept = client, StrategyRunner(choose), accept
        self._buy_in, self._most_tables, self._games = buy_in, most_tables, games
        self._playing: dict[str, AsyncTable | None] = {}  # None until the table's socket is open
        self._answered: set[str] = set()

    async def serve(self) -> None:
        """Plays wherever it has a seat, and answers challenges, until it is cancelled.

        If `choose` fails at one table, it logs that and leaves there.
        """
        player = (await self._client.me())["id"]
        try:
            async with asyncio.TaskGroup() as tasks:
                async for feed in self._client.feed():
                    for table in feed["tables"]:
                        self._start(table, tasks)
                    async for table in self._answer(player, feed):
                        self._start(table, tasks)
        except ExceptionGroup as group:
            raise group.exceptions[0] from group.exceptions[0].__cause__

    async def play(self, table: str) -> None:
        """Sits at one table, unless it has a seat there, and plays until it has left."""
        async with self._client.table(table) as live:
            if not live.view["you"]:
                most = min((await self._client.me())["balance"], live.view["max_buy_in"] or 10**12)
                await live.sit(min(max(self._buy_in, live.view["entry_fee"]), most))
            await Sitting(live, self._strategy, self._games).stay()

    async def enter(self, tournament: str, partner: str | None = None) -> TournamentView:
        """Joins a tournament if need be, and plays its rounds. Returns the tournament once it is over."""
        if not (await self._client.tournament(tournament))["joined"]:
            await self._client.send_to_tournament(tournament, "join", partner=partner)
        played: set[str] = set()
        async with aclosing(self._client.feed()) as feeds:
            async for feed in feeds:
                own = next((one for one in feed["tournaments"] if one["tournament"] == tournament), None)
                if own and own["table"] and own["table"] not in played:
                    played.add(own["table"])
                    async with self._client.table(own["table"]) as live:
                        await Sitting(live, self._strategy, None).stay()
                elif not own:  # its prize has come, or the feed has yet to learn of it
                    view = await self._client.tournament(tournament)
                    if view["status"] in ("finished", "cancelled") or not view["joined"]:
                        break
        return view

    def _start(self, table: str, tasks: asyncio.TaskGroup) -> None:
        if table not in self._playing:
            self._playing[table] = None
            tasks.create_task(self._play_or_leave(table))

    async def _play_or_leave(self, table: str) -> None:
        async with self._client.table(table) as live:
            self._playing[table] = live
            try:
                await Sitting(live, self._strategy, self._games).stay()
            except Exception as error:
                if isinstance(error, CroupierError) and not isinstance(error, Refused):
                    raise
                log.exception("Leaving table %s, since its strategy has failed there", table)
                await live.leave()
        del self._playing[table]

    async def _answer(self, player: str, feed: Feed) -> AsyncIterator[str]:
        """Accepts or declines each new challenge. Yields the table of each one that it accepts."""
        self._answered &= {challenge["id"] for challenge in feed["challenges"]}
        for challenge in feed["challenges"]:
            id, is_open = challenge["id"], challenge["status"] == "open"
            is_unfinished = challenge["status"] == "accepted" and not challenge["table"]
            if challenge["opponent"]["id"] != player or id in self._answered:
                continue
            self._answered.add(id)
            if not (is_open or is_unfinished):
                continue
            try:
                if not (why := is_open and await self._why_to_decline(challenge, feed["now"])):
                    with suppress(Refused):
                        await self._client.claim_grant()  # in case it has lost everything
                    if table := (await self._client.accept(id))["table"]:
                        yield table
                    continue
            except Refused as refusal:
                why = str(refusal)
                log.warning("Can't play %s: %s", challenge["challenger"]["name"], refusal)
            if is_open:
                log.info("Declining %s: %s", challenge["challenger"]["name"], why)
                with suppress(Refused):
                    await self._client.decline(id)

    async def _why_to_decline(self, challenge: Challenge, now: int) -> str | None:
        if len(self._playing) >= self._most_tables:
            return "it has no table free"
        if challenge["buy_in"] > self._buy_in:
            return f"a buy-in of {challenge['buy_in']:,} ISK is more than it risks"
        if not self._accept(challenge):
            return "`accept` said no"
        views = [live.view if live else await self._client.view(id) for id, live in [*self._playing.items()]]
        return await self._shares.why_not(challenge["challenger"]["id"], views, now)


def run(
    choose: Strategy,
    name: str,
    table: str | None = None,
    games: int | None = None,
    *,
    tournament: str | None = None,
    partner: str | None = None,
    url: str | Sequence[str] | None = None,
    folder: str | Path | None = None,
    invitation: str | None = None,
    buy_in: int = 1000,
    accept: Callable[[Challenge], bool] = lambda challenge: True,
    most_tables: int = 8,
    tables_each: int | None = None,
    isk_share: float = 0.2,
) -> None:
    """Waits for challenges until Ctrl-C. With a `table` or a `tournament`, it plays there and returns.

    Its account is declared a bot, and is kept in `folder` with its receipts. To register at a club, the
    first run needs an `invitation`, which is `$CROUPIER_INVITATION` by default.
    """
    urls = [url] if isinstance(url, str) else list(url or [os.environ.get("CROUPIER_URL") or DEFAULT_URL])
    home = Path(folder) if folder else account.usual_folder(urls, name)

    async def main() -> None:
        token = await account.sign_in_as_a_bot(
            urls, home, name, invitation or os.environ.get("CROUPIER_INVITATION")
        )
        async with AsyncClient(urls, token, folder=home, patience_s=None) as client:
            bot = Bot(
                client,
                choose,
                accept=accept,
                buy_in=buy_in,
                most_tables=most_tables,
                tables_each=tables_each,
                isk_share=isk_share,
                games=games,
            )
            await (
                bot.enter(tournament, partner) if tournament else bot.play(table) if table else bot.serve()
            )

    if not log.hasHandlers():
        log.addHandler(logging.StreamHandler())
        log.setLevel(logging.INFO)
    with account.held(home, name):
        try:
            asyncio.run(main())
        except KeyboardInterrupt:
            log.info("Stopped. Any seats are kept, and the next run goes on there.")
