"""A bot's time at one table: its moves, its rematches, and when it leaves."""

import asyncio
import logging
from contextlib import suppress

from croupier_client.errors import Refused
from croupier_client.table import AsyncTable, is_my_turn
from croupier_client.thinking import StrategyRunner, own_seat
from croupier_client.types import SeatView, View

_IDLE_S = 600  # how long a bot waits for a game before leaving, unless a turn is longer

log = logging.getLogger("croupier_client")


class Sitting:
    def __init__(self, table: AsyncTable, strategy: StrategyRunner, games: int | None) -> None:
        self._table, self._strategy = table, strategy
        self._games = None if table.view["tournament"] else games
        self._earlier = _games_finished(table.view)
        self._played: set[int] = set()
        self._has_had_company = False

    async def stay(self) -> None:
        """Plays until the bot has no seat, or has a reason to leave."""
        table, seen, why = self._table, 0, "it has no seat there"
        log.info("Playing %s at table %s", table.view["game"], table.id)
        while True:
            if not await self._has_news(seen):
                why = "no game is being dealt"
                break
            view, seen = table.view, table.view["seq"]
            if not (seat := own_seat(view)):
                break
            if reason := self._why_to_leave(view, seat):
                why = reason
                break
            await self._act(view, seat)
        if table.view["you"]:
            await table.leave()
        log.info("Left table %s, as %s", table.id, why)

    def _why_to_leave(self, view: View, seat: SeatView) -> str | None:
        result = view["last_result"]
        if (
            result
            and result["number"] > self._earlier
            and seat["player"] in [one["player"] for one in result["players"]]
        ):
            self._played.add(result["number"])
        self._has_had_company |= len(view["seats"]) > 1
        if len(self._played) == self._games:
            return "it has played its games"
        if view["status"] != "waiting" or view["lock_seq"] or view["tournament"]:
            return None
        if seat["stack"] < view["entry_fee"]:
            return "it can't pay for a game"
        return "the others have gone" if self._has_had_company and len(view["seats"]) == 1 else None

    async def _act(self, view: View, seat: SeatView) -> None:
        is_playing = view["status"] in ("playing", "settling") and seat["dealt_in"]
        is_in_last = (
            is_playing and view["game_number"] not in self._played and len(self._played) + 1 == self._games
        )
        if seat["sitting_out"] != is_in_last and not seat["leaving"]:
            with suppress(Refused):  # sit out early, or the next game might be dealt before it leaves
                await self._table.send({"type": "sit_out" if is_in_last else "sit_in"})
                return
        if is_my_turn(view):
            move = None
            try:
                if answer := await self._strategy.move(self._table):
                    move, view = answer
                    await self._table.play(move, view)
            except Exception as error:
                error.add_note(f"That was at table {view['id']}, in {view['game']}, with the move {move}.")
                raise

    async def _has_news(self, seen: int) -> bool:
        """Waits for a record after `seen`. Returns False if the table waits too long for a game."""
        view = self._table.view
        is_idle = view["status"] == "waiting" and not view["tournament"]
        with suppress(TimeoutError):
            async with asyncio.timeout(max(_IDLE_S, (view["turn_ms"] or 0) / 1000) if is_idle else None):
                return bool(await self._table.wait_for(lambda view: view["seq"] > seen))
        return False


def _games_finished(view: View) -> int:
    return view["last_result"]["number"] if view["last_result"] else 0
