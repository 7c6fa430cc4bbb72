"""Prints what real games cost in Redis's memory: python -m tests.deploy.measure_memory"""

from pathlib import Path
from random import Random
from secrets import token_hex
from tempfile import TemporaryDirectory

from events.redis.keys import Stream
from tests.client import Client, seated
from tests.end_to_end.service import running

GAMES_PLAYED = {"videtwolle": 40, "vidrasso": 3, "vswp": 3}


def play(games, table, players, random):
    """Two players make random legal moves, each with an id, as the browser sends."""
    while (view := players[0].wait_for(table, lambda view: view["to_act"]))["game_number"] <= games:
        player = players[view["to_act"][0]]
        player.send(table, **random.choice(player.view(table)["you"]["legal"]), id=token_hex(16))


def measure(service):
    anyone = Client(service.api.url)
    for game, games in GAMES_PLAYED.items():
        players = anyone.register(), anyone.register()
        table = seated(game, *players, buy_in=10_000, pause_ms=0, turn_ms=30_000)
        play(games, table, players, Random(1))
        stream = Stream.named(f"table:{table}")
        with service.redis.client() as redis:
            log, ids = (redis.memory_usage(key, samples=0) for key in (stream.key, stream.idempotency_keys))
        records = anyone.view(table)["seq"]
        yield (
            f"{game}: {records // games} records a game, {log // records} B of log and"
            f" {ids // records} B of command ids a record, {(log + ids) // games // 1000} kB a game"
        )


if __name__ == "__main__":
    with TemporaryDirectory() as folder, running(Path(folder)) as service:
        lines = list(measure(service))
    print(*lines, sep="\n")
