"""A table in every shard, whose two players never move. So each table shows how a clock ran."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from events.redis.keys import SHARDS
from services.platform.commit.tables import TABLES
from tests.client import Refused
from tests.processes import eventually
from tests.shards import register

TURN_MS = 5000
_SETTINGS = {"seats": 2, "turn_ms": TURN_MS, "max_timeouts": 1}
_BUY_IN = 1000


class Sleepers:
    def __init__(self, anyone):
        self._anyone = anyone
        self._maker, self._by_shard = register(anyone, "maker", SHARDS[0]), {}
        while len(self._by_shard) < len(SHARDS):  # a table's shard follows from its random id
            table = self._maker.create("videtwolle", **_SETTINGS)
            if self._by_shard.setdefault(TABLES.stream(table).shard, table) != table:
                self._maker.send(table, "close")
        self.tables = list(self._by_shard.values())
        self._players = {table: (anyone.register(), anyone.register()) for table in self.tables}
        _for_each(self.tables, lambda table: self._sit(table, 0))

    def start_clocks(self, last_in):
        """Starts every game. The one in the shard `last_in` has only just begun when this returns."""
        last = self._by_shard[last_in]
        _for_each([table for table in self.tables if table != last], lambda table: self._sit(table, 1))
        self._sit(last, 1)

    @contextmanager
    def watched_at(self, url):
        """Gives a spectator's socket for each table, at one node. None of them ever reconnects."""

        def watch(table):
            with suppress(Refused):  # a 503, if lost packets made a replica confirm too late
                return stack.enter_context(spectator.live(table))
            return None

        spectator = self._anyone.via(url)
        with ExitStack() as stack:
            yield [eventually(partial(watch, table), f"a socket at {url}") for table in self.tables]

    def try_to_close_one_at(self, url):
        """Returns the status of a command that needs no shard but the first."""
        path = f"/v1/tables/{self._by_shard[SHARDS[0]]}/commands"
        return self._maker.via(url).request("POST", path, json={"type": "close"}).status_code

    def wait_for_time_outs(self):
        for table in self.tables:
            self._anyone.wait_for(table, lambda view: view["last_result"])

    def close(self):
        _for_each(self.tables, lambda table: self._maker.send(table, "close"))
        for table in self.tables:
            self._anyone.wait_for(table, status="closed")

    def wait_until_pushed(self, sockets):
        for table, socket in zip(self.tables, sockets, strict=True):
            socket.reach(self._anyone.view(table)["seq"])

    def _sit(self, table, number):
        self._players[table][number].send(table, "sit", buy_in=_BUY_IN)


def _for_each(tables, act):
    with ThreadPoolExecutor(len(tables)) as threads:
        list(threads.map(act, tables))
