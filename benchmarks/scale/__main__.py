"""What an idle service asks of Redis, and what limits add to a long download."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

import httpx
import typer
import uvloop
from redis import Redis

from benchmarks.archive.play import play
from benchmarks.service import Service, free_port, serving

_SETTLE_S = 6
_CROUPIER = sys.executable, "-m", "services.cli"

app = typer.Typer(add_completion=False)


@app.command()
def idle(seconds: int = 30) -> None:
    """Counts Redis's commands, also those inside scripts, before and after a second node joins."""
    with serving() as service, Redis.from_url(service.redis_url) as redis:

        def commands_per_s() -> float:
            time.sleep(_SETTLE_S)
            before = redis.info("stats")["total_commands_processed"]
            time.sleep(seconds)
            return float(redis.info("stats")["total_commands_processed"] - before) / seconds

        alone = commands_per_s()
        with _joining(service, "api", "--port", str(free_port())):
            node = commands_per_s() - alone
    print(f"commands a second: {node:.0f} for a node, {alone - node:.0f} for a worker with its children")


@app.command()
def csv(games: int = 400, rounds: int = 5) -> None:
    """Downloads a history of archived one-game tables from a new node, alternately with limits on and off."""
    with serving() as service:
        [table, *_] = uvloop.run(play(service, games, games=1, at_once=1)).tables
        time.sleep(3)  # the last stacks go home
        subprocess.run([*_CROUPIER, "archive", "--redis-url", service.redis_url], check=True)
        player = httpx.get(f"{service.url}/v1/tables/{table}/games").json()["items"][0]["players"][0][
            "player"
        ]
        times = [[_download_s(service, player, limits) for limits in ("on", "off")] for _ in range(rounds)]
    on, off = map(median, zip(*times, strict=True))
    cost = median(limited / free for limited, free in times)
    print(f"{games} games: {on:.2f} s with limits on, {off:.2f} s with them off; {cost:.2f}x")


def _download_s(service: Service, player: str, limits: str) -> float:
    url = f"http://127.0.0.1:{(port := free_port())}"
    with _joining(service, "api", "--port", str(port), CROUPIER_RATE_LIMITS=limits):
        time.sleep(3)
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
            began_s = time.perf_counter()
            http.get(f"/v1/players/{player}/games?format=csv").raise_for_status()
            return time.perf_counter() - began_s


@contextmanager
def _joining(service: Service, *words: str, **env: str) -> Iterator[None]:
    env = {**os.environ, "CROUPIER_REDIS_URL": service.redis_url, "CROUPIER_LOG_LEVEL": "warning", **env}
    with subprocess.Popen([*_CROUPIER, *words], env=env) as process:
        try:
            yield
        finally:
            process.terminate()


app()
