"""Limits how much of a bot's tables and ISK one opponent may have."""

from collections.abc import Iterable

from croupier_client.client import AsyncClient
from croupier_client.thinking import opponents, own_seat
from croupier_client.types import Played, View

_DAY_MS = 24 * 60 * 60 * 1000
_OVERLAP_MS = 60_000  # a game may reach the history a little after the time that it ended


class Shares:
    """Judges each challenger by the bot's seats and its history, so a restart forgets nothing."""

    def __init__(self, client: AsyncClient, tables_each: int, isk_share: float) -> None:
        if tables_each < 1:
            raise ValueError(f"`tables_each` must be at least 1, not {tables_each}.")
        if not 0 < isk_share <= 1:
            raise ValueError(f"`isk_share` must be above 0 and at most 1, not {isk_share}.")
        self._client, self._tables_each, self._isk_share = client, tables_each, isk_share
        self._recent_games: dict[tuple[str, int], Played] = {}
        self._read_at = 0

    async def why_not(self, opponent: str, views: Iterable[View], now: int) -> str | None:
        """Says why this opponent can't have another table, or returns None.

        `views` are of the bot's tables, and `now` is the service's time.
        """
        shared = [(view, seat) for view in views if (seat := own_seat(view)) and opponent in opponents(view)]
        if len(shared) >= self._tables_each:
            return "they have their share of its tables"
        me = await self._client.me()
        at_stake = sum(seat["stack"] + view["escrow"] for view, seat in shared if not view["tournament"])
        theirs = at_stake + await self._lost_to(opponent, me["id"], now)
        if theirs > 0 and theirs >= self._isk_share * (me["balance"] + theirs):
            return "they have won, or could win, their share of its ISK"
        return None

    async def _lost_to(self, opponent: str, player: str, now: int) -> int:
        """The bot's net loss in the last day's games with this opponent. It is negative for a gain."""
        since = now - _DAY_MS
        async for game in self._client.history(player, since=max(since, self._read_at - _OVERLAP_MS)):
            if not game.get("tournament"):  # those are played for chips
                self._recent_games[game["table"], game["number"]] = game
        self._read_at = now
        self._recent_games = {key: one for key, one in self._recent_games.items() if one["ended_at"] > since}
        lost = 0
        for game in self._recent_games.values():
            entrants = {one["player"]: one for one in game["players"]}
            if opponent in entrants and (own := entrants.get(player)):
                lost += own["paid"] - own["won"] - game.get("refunded", 0)
        return lost
