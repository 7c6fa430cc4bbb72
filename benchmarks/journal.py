"""What the journal costs, how much it takes, and how soon a game is in it. Run `make bench` once first."""

import random
import threading
import time
import timeit
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import product
from secrets import token_hex
from statistics import median

import httpx
import typer
from msgspec.structs import replace
from redis import Redis

from benchmarks.compare import CROUPIER, run_load
from benchmarks.service import Service, free_port, percentile, serving
from engine.journal.entries import GameEntry
from engine.messages import Decision
from engine.testing import Driver
from engine.videtwolle.messages import Ready
from events.log.record import GENESIS
from events.redis.keys import Stream
from services.platform.commit import outbox
from services.platform.commit.journal import JOURNAL
from services.platform.commit.tables import TABLES

_MOVES_A_GAME = 20
_SEATS = 4
_GAMES_A_CHECK = 32  # as our clients batch them, when games come this fast
_PLAYERS = 5000
_OPERATOR = token_hex(16)

app = typer.Typer(add_completion=False)


class _Games:
    """Copies of one real four-seat game's entry, each with its own table and players."""

    def __init__(self, service: Service, *, rated: bool) -> None:
        table = Driver("videtwolle", seats=_SEATS, rated=rated)
        for name in "ann", "bob", "cat", "dan":
            table.sit(name)
        while to_act := table.view().to_act:
            table.play(to_act[0], Ready())
        before = table.commits[-1].after
        table.settle()
        decision = Decision(list(table.commits[-1].events), table.commits[-1].after)
        commit = TABLES.seal(before, GENESIS, decision)
        self.noting_s = min(timeit.repeat(lambda: outbox.noted(before, decision, commit), number=100)) / 100
        entry = outbox.entry_in(outbox.noted(before, decision, commit)[0].member)
        assert isinstance(entry, GameEntry)
        self._entry, self._redis = entry, Redis.from_url(service.redis_url)
        self.count = 0

    def note(self, count: int) -> None:
        """Puts that many new games in their outboxes and announces them, as their commits would."""
        self.store(count)
        self.announce()

    def announce(self) -> None:
        self._redis.spublish(JOURNAL.shard.index(outbox.INDEX), "")

    def store(self, count: int) -> None:
        members: dict[str, dict[str, int]] = {}
        for number in range(self.count, self.count + count):
            entry = self._copy(number)
            key = Stream.named(entry.stream).shard.index(outbox.INDEX)
            members.setdefault(key, {})[outbox.member_for(entry)] = 0
        pipeline = self._redis.pipeline(transaction=False)
        for key, some in members.items():
            pipeline.zadd(key, dict(some.items()))
        pipeline.execute()
        self.count += count

    def _copy(self, number: int) -> GameEntry:
        hash, was = _hash_of(number), self._entry.result
        ids = [f"{player:016x}" for player in random.sample(range(_PLAYERS), _SEATS)]
        result = replace(
            was,
            table=hash[:24],
            players=tuple(replace(one, player=id) for one, id in zip(was.players, ids, strict=True)),
            ranks=was.ranks and dict(zip(ids, was.ranks.values(), strict=True)),
        )
        return replace(self._entry, hash=hash, at=int(time.time() * 1000), table=result.table, result=result)


@app.command()
def cost(rounds: int = 5, seconds: int = 8, rated: bool = False) -> None:
    """Compares the CPU that the journal spends on a game with that of the game's moves."""
    shares: dict[str, list[float]] = {"the journal costs": [], "the players' checks cost": []}
    for _ in range(rounds):
        load = run_load(*CROUPIER, "--client", "browser", "--seconds", str(seconds))
        games_per_s, game_s = (
            load["actions_per_s"] / _MOVES_A_GAME,
            load["cpu_ms_per_action"] * _MOVES_A_GAME / 1000,
        )
        with (
            serving(ARCHIVE_AFTER_S="0") as service,
            httpx.Client(base_url=service.url, trust_env=False) as http,
        ):
            games, began_s = _Games(service, rated=rated), service.cpu_s()
            time.sleep(seconds)
            idle_s, began_s = service.cpu_s() - began_s, service.cpu_s()
            for _tick in range(2 * seconds):
                games.note(round(games_per_s / 2))
                time.sleep(0.5)
            entering_s = (service.cpu_s() - began_s - idle_s) / games.count + games.noting_s
            first = games.count
            games.note(load["tables"] * _GAMES_A_CHECK)
            time.sleep(3)
            began_s = service.cpu_s()
            for table, _seat in product(range(load["tables"]), range(_SEATS)):
                _prove(http, range(first + table, games.count, load["tables"]), since=first)
            proving_s = (service.cpu_s() - began_s) / (games.count - first)
        for some, spent_s in zip(shares.values(), (entering_s, proving_s), strict=True):
            some.append(spent_s / game_s)
        print(
            f"a game's moves: {game_s * 1000:.1f} CPU ms;"
            f" entering and archiving it: {entering_s * 1000:.2f};"
            f" its players' proofs: {proving_s * 1000:.2f}",
            flush=True,
        )
    for name, some in shares.items():
        print(f"{name} a move {median(some):.1%} ({min(some):.1%} to {max(some):.1%})")


@app.command()
def latency(seconds: int = 30) -> None:
    """Follows the journal under the browser's load at full speed."""
    port, waits_ms, is_over = free_port(), list[float](), threading.Event()

    def follow() -> None:
        after = -1
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http:
            while not is_over.wait(0.01):
                with suppress(httpx.HTTPError):
                    page = http.get(f"/v1/journal?after={after}&wait_ms=1000").raise_for_status().json()
                    waits_ms.extend(time.time() * 1000 - item["at"] for item in page["items"])
                    after = page["through"]

    threading.Thread(target=follow, daemon=True).start()
    load = run_load(*CROUPIER, "--client", "browser", "--seconds", str(seconds), "--port", str(port))
    is_over.set()
    print(
        f"{len(waits_ms):,} games at {load['actions_per_s']:,} moves/s. From their ends to a follower:"
        f" p50 {percentile(waits_ms, 0.5):.0f} ms, p99 {percentile(waits_ms, 0.99):.0f} ms"
    )


@app.command()
def size(entries: int = 1_000_000, wave: int = 100_000, rated: bool = False) -> None:
    """Fills the journal in waves. One worker enters each wave, and the archive then takes it."""
    settings = {"ARCHIVE_AFTER_S": "0", "OPERATOR_TOKEN": _OPERATOR}
    with (
        serving(**settings) as service,
        httpx.Client(base_url=service.url, trust_env=False, timeout=60) as http,
    ):
        games, redis, rates = _Games(service, rated=rated), Redis.from_url(service.redis_url), []
        memory = redis.info("memory")["used_memory"]
        games.note(1000)
        _settle(http, games.count)
        small = sorted(_proof_times_ms(http, games.count))
        while games.count < entries:
            games.store(count := min(wave, entries - games.count))
            games.announce()
            began_s = time.perf_counter()
            while int(http.get("/v1/journal/checkpoint").text.split()[1]) < games.count:
                time.sleep(0.1)
            rates.append(count / (time.perf_counter() - began_s))
            _settle(http, games.count)
            print(f"{games.count:,} entries: {rates[-1]:,.0f} a second", flush=True)
        while redis.xlen(JOURNAL.key) > 2:
            time.sleep(0.5)
        large = sorted(_proof_times_ms(http, games.count))
        grown = redis.info("memory")["used_memory"] - memory
        archived = sum(file.stat().st_size for file in service.data.rglob("*.zst"))
        print(f"{median(rates):,.0f} entries a second; last wave against first: {rates[-1] / rates[0]:.2f}x")
        print(
            f"Redis holds {redis.xlen(JOURNAL.key)} commits, and grew by {grown / entries:.0f} bytes an entry"
        )
        print(f"the archive takes {archived / entries:.0f} bytes an entry")
        for name, share in ("p50", 0.5), ("p99", 0.99):
            then, now = percentile(small, share), percentile(large, share)
            print(f"a random entry's proof, {name}: {now:.1f} ms, {now / then:.1f}x that among 1,000 entries")


def _settle(http: httpx.Client, count: int) -> None:
    """Waits until the journal has this many entries, and every consumer has read them."""
    while True:
        health = http.get("/v1/operator/health", headers={"Authorization": f"Bearer {_OPERATOR}"}).json()
        journal = health["journal"]
        if journal and journal["size"] == count and not any(one["backlog"] for one in journal["consumers"]):
            return
        time.sleep(0.5)


def _proof_times_ms(http: httpx.Client, count: int) -> Iterator[float]:
    for number in random.sample(range(count), 300):
        began_s = time.perf_counter()
        _prove(http, [number])
        yield (time.perf_counter() - began_s) * 1000


def _prove(http: httpx.Client, numbers: Sequence[int], since: int = 0) -> None:
    reply = http.get(
        "/v1/journal/proofs", params={"hashes": ",".join(map(_hash_of, numbers)), "since": since}
    )
    if len(reply.raise_for_status().json()["proofs"]) != len(numbers):
        raise RuntimeError("an entry has no proof")


def _hash_of(number: int) -> str:
    return sha256(b"%d" % number).hexdigest()


if __name__ == "__main__":
    app()
