"""What the inbox adds to the CPU of a move. Run `make bench` once first.

It is too little to show between two runs of the whole load. So an idle service is given just the letters that
the load's games would leave, at the same rate, and its CPU is compared with that of those games' moves.
"""

import time
import timeit
from itertools import cycle, islice
from secrets import token_hex
from statistics import median

import typer
from msgspec import json
from msgspec.structs import replace
from redis import Redis

from benchmarks.compare import CROUPIER, run_load
from benchmarks.service import Service, serving
from engine.messages import Decision
from engine.testing import Driver
from engine.videtwolle.messages import Ready
from events.log.record import GENESIS
from services.features.notices import letters
from services.features.notices.notices import MOST_KEPT
from services.features.notices.table_news import OUTBOX
from services.features.tables import attendance
from services.platform.commit.tables import TABLES

_MOVES_A_GAME = 20
_NAMES = "ann", "bob", "cat", "dan"


class _Games:
    """Copies of one real four-seat game's letters, at some tables that each have their own players."""

    def __init__(self, service: Service, tables: int) -> None:
        table = Driver("videtwolle", seats=len(_NAMES))
        for name in _NAMES:
            table.sit(name)
        while to_act := table.view().to_act:
            table.play(to_act[0], Ready())
        self.writing_s = (_MOVES_A_GAME + len(_NAMES)) * self._letters_of_last_commit(table)
        table.settle()
        self.writing_s += self._letters_of_last_commit(table)
        self._redis = Redis.from_url(service.redis_url)
        self._tables = {token_hex(12): [token_hex(8) for _ in _NAMES] for _ in range(tables)}
        self._next_tables = cycle(self._tables)
        self._sockets = self._redis.pubsub()

    def _letters_of_last_commit(self, table: Driver) -> float:
        """Keeps the commit's letters, and returns the time that a commit spends on making them."""
        last = table.commits[-1]
        decision = Decision(list(last.events), last.after)
        commit = last.before, decision, TABLES.seal(last.before, GENESIS, decision)
        self._letters = [letters.decode(entry.member) for entry in OUTBOX.on_commit(*commit).added]
        return min(timeit.repeat(lambda: OUTBOX.on_commit(*commit), number=100)) / 100

    def connect_the_players(self) -> None:
        pairs = [(table, player) for table, players in self._tables.items() for player in players]
        self._sockets.ssubscribe(*(attendance.channel(*pair).text for pair in pairs))

    def end(self, count: int) -> None:
        """Puts that many games' letters in their outboxes and announces them, as their commits would."""
        pipeline = self._redis.pipeline(transaction=False)
        for table in islice(self._next_tables, count):
            key = TABLES.stream(table).shard.index(OUTBOX.index)
            for letter, player in zip(self._letters, self._tables[table], strict=True):
                news = replace(letter.news, at=int(time.time() * 1000), cause=token_hex(6), table=table)
                pipeline.zadd(key, {json.encode(replace(letter, news=news, player=player)): 0})
                pipeline.spublish(key, "")
        pipeline.execute()


def main(rounds: int = 3, seconds: int = 6) -> None:
    shares: dict[str, list[float]] = {"away, with full inboxes": [], "at their tables": []}
    for _ in range(rounds):
        load = run_load(*CROUPIER, "--client", "browser", "--seconds", str(seconds))
        batch = round(load["actions_per_s"] / _MOVES_A_GAME / 2)
        game_s = load["cpu_ms_per_action"] * _MOVES_A_GAME / 1000
        with serving() as service:
            games = _Games(service, load["tables"])
            games.end(MOST_KEPT * load["tables"])
            time.sleep(seconds)
            idle_s = _cpu_s(service, games, 0, seconds)
            for some in shares.values():
                delivering_s = (_cpu_s(service, games, batch, seconds) - idle_s) / (2 * seconds * batch)
                some.append((games.writing_s + delivering_s) / game_s)
                games.connect_the_players()
    for players, some in shares.items():
        print(
            f"with the players {players}: {median(some):.1%} ({min(some):.1%} to {max(some):.1%}) of a move"
        )


def _cpu_s(service: Service, games: _Games, batch: int, seconds: int) -> float:
    """The service's CPU while a batch of games ends twice a second."""
    began_s = service.cpu_s()
    for _ in range(2 * seconds):
        games.end(batch)
        time.sleep(0.5)
    time.sleep(1)
    return service.cpu_s() - began_s


if __name__ == "__main__":
    typer.run(main)
