"""What the archive saves, and what it costs."""

import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from secrets import token_hex
from statistics import median
from typing import NamedTuple

import httpx
import typer
import uvloop
from redis import Redis

from benchmarks.archive.play import Played, play
from benchmarks.compare import CROUPIER, Run, ratio, run_load
from benchmarks.seating import context_of
from benchmarks.service import Service, serving
from events.store.archive import catalog
from services.features.accounts.player_routes import REGISTRATIONS

_GAMES_A_TABLE = 20

app = typer.Typer(add_completion=False)


class _Sizes(NamedTuple):
    redis: int
    records: int
    segments: int
    archive: int
    on_disk: int


@app.command()
def size(games: int = 20_000) -> None:
    """Measures memory and storage when Redis can hold a tenth of the play. Times `ledger` and `rebuild`."""
    with serving() as small:
        empty = _used(small)
        _play(small, games // 10 // _GAMES_A_TABLE, _GAMES_A_TABLE)
        tenth = _used(small) - empty
        print(f"unarchived: {tenth / (games // 10):,.0f} bytes a game in Redis")
        _drain(small)
        with serving() as large, Redis.from_url(large.redis_url) as redis, ThreadPoolExecutor(1) as pool:
            redis.config_set("maxmemory", tenth)
            time.sleep(10)  # until the archiver has seen the new limit
            playing, peak = pool.submit(_play, large, games // _GAMES_A_TABLE, _GAMES_A_TABLE), 0
            while not playing.done():
                peak = max(peak, _used(large))
                time.sleep(0.2)
            print(
                f"under a maxmemory of {tenth / 1e6:.0f} MB: {playing.result().failures} failures in"
                f" {playing.result().commands:,} commands; at most {peak / tenth:.0%} full"
            )
            _report(f"{games:,} games, {_GAMES_A_TABLE} a table", games, empty, _drain(large))
            for command in ("ledger", "rebuild"):
                few, many = (_seconds(service, command) for service in (small, large))
                print(f"{command}: {few:.1f} s, and {many:.1f} s at ten times the size; {many / few:.1f}x")


@app.command()
def visitors(tables: int = 4000, listed: bool = False) -> None:
    """Measures new players who play three bots once and leave. The browser's "Play now" is unlisted."""
    with serving() as service:
        sizes = []
        for _ in range(2):  # only the second half counts, so as to leave out the fixed costs
            uvloop.run(play(service, tables, games=1, bots=3, returning=False, listed=listed))
            time.sleep(3)  # the last stacks go home
            sizes.append(_drain(service))
        grown = _Sizes(*(now - then for then, now in zip(*sizes, strict=True)))
        _report(f"{tables:,} visitors", tables, 0, grown)


@app.command()
def names(players: int = 2000) -> None:
    """Measures what each new name leaves in Redis once archived, and a year of them from one address."""
    a_year = REGISTRATIONS.address.burst + REGISTRATIONS.address.per_s * 365 * 24 * 3600
    with serving() as service, httpx.Client(base_url=f"{service.url}/v1", trust_env=False) as http:

        def register(**more: str) -> str:
            reply = http.post("/players", json={"name": token_hex(32), **more}).raise_for_status()
            return str(reply.json()["token"])

        def rename() -> None:
            http.patch("/me", json={"name": token_hex(32)}, headers=login).raise_for_status()

        login = {"Authorization": f"Bearer {register()}"}
        for _ in range(2 * players):  # so that fixed costs don't count, nor Redis's forms for small sets
            register()
        ways: dict[str, Callable[[], object]] = {
            "a guest": register,
            "a rename": rename,
            "a password": lambda: register(password=token_hex(9)),
        }
        for what, make in ways.items():
            before = _drain(service).redis
            for _ in range(players):
                make()
            each = (_drain(service).redis - before) / players
            print(
                f"{what}: {each:,.0f} bytes; {each * a_year / 1e6:,.0f} MB a year for each node", flush=True
            )


@app.command()
def export(tables: int = 100) -> None:
    """Times one game's export from Redis and from the archive. No table is read twice, so no cache helps."""
    with serving() as service, httpx.Client(base_url=service.url, trust_env=False) as http:
        archived = _play(service, tables, _GAMES_A_TABLE).tables
        _drain(service)
        recent = _play(service, tables, _GAMES_A_TABLE).tables

        def export_ms(table: str, game: int) -> float:
            began = time.perf_counter()
            http.get(f"/v1/tables/{table}/export", params={"game": game}).raise_for_status()
            return (time.perf_counter() - began) * 1000

        pairs = enumerate(zip(recent, archived, strict=True))
        times = [[export_ms(table, 1 + n % _GAMES_A_TABLE) for table in pair] for n, pair in pairs]
    near, far = map(median, zip(*times, strict=True))
    print(f"exporting a game: {near:.1f} ms from Redis, {far:.1f} ms from a folder; {far / near:.2f}x")


@app.command()
def speed(rounds: int = 7, seconds: int = 12) -> None:
    """Runs the load of `make bench`, alternately with no archiving and with all play archived at once."""
    runs: dict[str, list[Run]] = {"3600": [], "0": []}
    for _ in range(rounds):
        for after_s, made in runs.items():
            made.append(run_load(*CROUPIER, "--seconds", str(seconds), CROUPIER_ARCHIVE_AFTER_S=after_s))
    for after_s, made in runs.items():
        rate, used = (median(run[name] for run in made) for name in ("actions_per_s", "redis_bytes"))
        lag_s = max(run["archive_lag_s"] for run in made)
        print(
            f"after {after_s} s: {rate:,.0f} moves/s; at the end, {used / 1e6:.0f} MB and a lag of {lag_s} s"
        )
    print(
        f"while archiving: {ratio(runs['0'], runs['3600'], 'actions_per_s')} the moves a second,"
        f" {ratio(runs['0'], runs['3600'], 'cpu_ms_per_action')} the CPU a move"
    )


def _play(service: Service, tables: int, games: int) -> Played:
    played = uvloop.run(play(service, tables, games))
    time.sleep(3)  # the last stacks go home
    return played


def _used(service: Service) -> int:
    with Redis.from_url(service.redis_url) as redis:
        memory = redis.info("memory")
    return int(memory["used_memory"] - memory["mem_not_counted_for_evict"])


def _seconds(service: Service, command: str) -> float:
    began = time.perf_counter()
    words = [sys.executable, "-m", "services.cli", command, "--redis-url", service.redis_url]
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def _drain(service: Service) -> _Sizes:
    _seconds(service, "archive")
    files = [path.stat() for path in (service.data / "archive").rglob("*.zst")]
    size, on_disk = sum(file.st_size for file in files), sum(file.st_blocks * 512 for file in files)
    return _Sizes(_used(service), uvloop.run(_archived_records(service)), len(files), size, on_disk)


async def _archived_records(service: Service) -> int:
    async with context_of(service) as context:
        return sum([await catalog.last_seq(context.database, one) for one in await context.reader.streams()])


def _report(what: str, games: int, empty: int, sizes: _Sizes) -> None:
    print(
        f"{what}: {(sizes.redis - empty) / games:,.0f} bytes a game in Redis."
        f" In the archive, {sizes.archive / sizes.records:.1f} bytes a record;"
        f" for each game, {sizes.records / games:.0f} records, {sizes.segments / games:.2f} segments"
        f" and {sizes.archive / games:,.0f} bytes ({sizes.on_disk / games:,.0f} in the disk's blocks)"
    )


app()
