"""A table of each game, full of players."""

import random
from contextlib import contextmanager, suppress
from functools import partial

from tests.client import RetryingClient
from tests.faults.javascript_player import JavaScriptPlayer
from tests.faults.library_player import LibraryPlayer
from tests.faults.player import Player
from tests.processes import eventually

TABLES = {
    "videtwolle": {"seats": 3, "options": {"build_cap": 3}},
    "vidrasso": {"seats": 2, "options": {"target": 1}},
    "vswp": {"seats": 3, "options": {"max_hands": 3, "ante": 5, "jokers": True}},
}


class Crowd:
    def __init__(self, site, seed, turn_ms, restless, javascript):
        self.anyone = RetryingClient(site.apis[0].url)
        self.tables, self.players = [], []
        for game, settings in TABLES.items():
            clients = [self.anyone.register() for _ in range(settings["seats"])]
            table = clients[0].create(game, turn_ms=turn_ms, pause_ms=0, **settings)
            self.tables.append(table)
            for number, client in enumerate(clients):
                rng = random.Random(f"{seed} {game} {number}")
                third = partial(JavaScriptPlayer, javascript) if javascript else Player
                kind = (LibraryPlayer, Player, third)[number]
                self.players.append(kind(client, table, site.urls, rng, restless=restless))

    def wait_for_play(self):
        """Until a command that is yet to be answered has been accepted at every table."""
        movers = self._movers_from_now()
        self._wait(lambda: {player.table for player in movers()} == set(self.tables), "play at every table")

    def wait_for_everyone(self):
        """Until every player has had such a command accepted."""
        movers = self._movers_from_now()
        self._wait(lambda: movers() == self.players, "every player to move")

    def _movers_from_now(self):
        marks = [(player, len(player.answers)) for player in self.players]
        return lambda: [player for player, mark in marks if any(a.seq for a in player.answers[mark:])]

    def go_home(self):
        """Everyone leaves, which settles each game and opens its secrets, and watches to the end."""
        for player in self.players:
            player.going_home.set()
        self._wait(lambda: all(player.is_home for player in self.players), "everyone to leave")
        self._wait(lambda: all(map(self._is_over, self.tables)), "the stacks to reach their wallets")
        for player in self.players:
            last = self.anyone.view(player.table)["seq"]
            with suppress(AssertionError):  # the audit says what this player missed
                self._wait(lambda p=player, last=last: p.seen[-1][0] >= last, "the last record")

    def _is_over(self, table):
        if self.anyone.view(table)["seats"]:
            return False
        types = [record["type"] for record in self.anyone.records(table)]
        return types.count("player_left") + types.count("escrow_refunded") <= types.count(
            "transfer_confirmed"
        )

    def _wait(self, check, what):
        eventually(lambda: any(player.failure for player in self.players) or check(), what)


@contextmanager
def playing(site, seed, *, turn_ms, restless, javascript=None):
    """`javascript` is a project that has the JavaScript client, which then takes each table's third seat."""
    crowd = site.crowd = Crowd(site, seed, turn_ms, restless, javascript)
    for player in crowd.players:
        player.start()
    try:
        crowd.wait_for_play()
        yield crowd
        crowd.go_home()
    finally:
        for player in crowd.players:
            player.done.set()
        for player in crowd.players:
            player.join()
