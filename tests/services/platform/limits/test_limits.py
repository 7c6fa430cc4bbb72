import asyncio
import json
import socket
from contextlib import ExitStack
from ipaddress import ip_network
from pathlib import Path
from types import SimpleNamespace

import pytest
import uvicorn
from msgspec.json import encode
from starlette.requests import Request

from services.api.uvicorn import protocols
from services.features.accounts.accounts import Session
from services.features.accounts.player_routes import REGISTRATIONS
from services.features.accounts.session_routes import NEW_SESSIONS
from services.features.moderation.chat_routes import NEW_MUTES
from services.features.tables import tables, throttle
from services.platform.commit import usage
from services.platform.errors import Rejected, TooMany
from services.platform.http import json_io, problems
from services.platform.limits import addresses, quota, rates, write_budget
from services.platform.limits.fair_share import Job, Share
from services.platform.limits.quota import Quota
from services.platform.limits.rates import Buckets, Rate, RateLimit
from services.platform.settings import StartupError, load
from tests.client import refused
from tests.end_to_end.play import GAME
from tests.processes import PATIENCE_S, croupier

MANUAL = (Path(__file__).parents[4] / "docs/limits.md").read_text()


def test_a_bucket_allows_its_burst_and_then_says_truly_when_to_retry(monkeypatch):
    things = RateLimit("things", player=Rate(per_s=4, burst=10), address=Rate(100, 100))
    monkeypatch.setattr(rates, "monotonic", lambda: 100.0)
    for _ in range(10):
        things.charge_player("ann")
    for _ in range(3):  # a refusal costs nothing
        with pytest.raises(TooMany) as caught:
            things.charge_player("ann")
        assert caught.value.wait_s == 0.25
    assert problems.response(caught.value).headers["retry-after"] == "1"
    things.charge_player("bob")
    monkeypatch.setattr(rates, "monotonic", lambda: 100.25)
    things.charge_player("ann")


def test_an_overdraft_is_paid_for_before_anything_else_passes():
    buckets = Buckets(Rate(per_s=4, burst=8))
    buckets.take("ann", 0.0, 16, overdraw=True)
    assert [buckets.take("ann", now_s) for now_s in (0.0, 2.0, 2.25)] == [2.25, 0.25, 0]


def test_a_crowd_of_keys_neither_fills_memory_nor_frees_a_flooder():
    buckets = Buckets(Rate(per_s=1, burst=1))
    buckets.take("flooder", 0.0)
    for number in range(100_000):
        buckets.take(str(number), 0.0)
        if number % 1000 == 0:
            assert buckets.take("flooder", 0.0)
    assert len(buckets) <= 40_000


@pytest.mark.anyio
@pytest.mark.parametrize("real", [quota.REQUESTS, quota.FRAMES], ids=["requests", "frames"])
async def test_a_fast_bot_passes_and_a_flood_spares_its_neighbours(real, monkeypatch):
    limit, home = (
        RateLimit("things", player=real.player, address=real.address),
        Quota("home", Share()),
    )
    for move in range(10_000):
        monkeypatch.setattr(rates, "monotonic", lambda move=move: move / 500)
        home.charge(limit, "bot")
    refusals = 0
    for _ in range(30_000):
        try:
            home.charge(limit, "flooder")
        except TooMany:
            refusals += 1
    assert refusals >= 28_000
    home.charge(limit, "bot")


def test_off_lifts_every_limit():
    lifted, none = Quota("home", None), RateLimit("things", player=Rate(1, 0), address=Rate(1, 0))
    lifted.charge(none, "ann")
    lifted.charge_address(none)
    with lifted.counting_socket("ann", most=0), write_budget.Bill(lifted, "ann"):
        usage.charge(10**12)
    assert lifted.share is None


@pytest.mark.parametrize(
    ("peer", "forwarded", "origin"),
    [
        ("192.0.2.1", "198.51.100.7", "192.0.2.1"),
        ("10.0.0.2", "203.0.113.9, 198.51.100.7, 10.0.0.3", "198.51.100.7"),
        ("::ffff:10.0.0.2", "198.51.100.7:4711", "198.51.100.7"),
        ("10.0.0.2", "[2001:db8::1:2:3:4]:80", "2001:db8::/64"),
        ("2001:db8:0:1::5", "", "2001:db8:0:1::/64"),
        ("10.0.0.2", "198.51.100.7, nonsense", "10.0.0.2"),
    ],
)
def test_only_a_trusted_proxy_can_say_where_a_request_is_from(peer, forwarded, origin):
    assert addresses.origin(peer, forwarded.split(","), (ip_network("10.0.0.0/8"),)) == origin


def test_a_malformed_proxy_stops_the_start():
    with pytest.raises(StartupError, match="CROUPIER_TRUSTED_PROXIES"):
        load(trusted_proxies="nginx")


def test_a_flood_of_registrations_is_refused_for_its_address_alone(anyone):
    def register(address):
        return anyone.request("POST", "/v1/players", content="{}", headers={"X-Forwarded-For": address})

    replies = (register("198.51.100.7") for _ in range(5000))
    passed, reply = next((n, reply) for n, reply in enumerate(replies) if reply.status_code == 429)
    assert passed >= 2000
    assert reply.json()["code"] == "rate_limited"
    assert 0 < int(reply.headers["retry-after"]) <= 60
    assert register("198.51.100.8").status_code == 422


def test_a_years_names_from_one_address_on_two_nodes_would_leave_most_of_composes_redis_free():
    rate, most_bytes_each = REGISTRATIONS.address, 900  # with a password, by `benchmarks.archive names`
    assert 2 * (rate.burst + rate.per_s * 365 * 24 * 3600) * most_bytes_each < 2**31 / 2


def test_two_years_of_names_sessions_and_mutes_from_one_address_fit_in_composes_redis():
    longest_session = len(encode(Session("0" * 64, 10**12, "\xe9" * 200))) + 1
    sizes = {REGISTRATIONS: 900, NEW_SESSIONS: longest_session, NEW_MUTES: len('"0123456789abcdef",')}
    counts = {limit: limit.address.burst + limit.address.per_s * 2 * 365 * 24 * 3600 for limit in sizes}
    assert sum(counts[limit] * size for limit, size in sizes.items()) < 2**31


def test_a_flood_of_frames_is_refused_and_the_socket_stays_open(ann):
    with ann.live(ann.create(GAME)) as live:
        codes = []
        while "rate_limited" not in codes and len(codes) < 50_000:
            for _ in range(1000):
                live.connection.send("{}")
            codes += [json.loads(live.connection.recv(PATIENCE_S))["code"] for _ in range(1000)]
        assert codes.index("rate_limited") >= 2000
        assert live.connection.ping().wait(PATIENCE_S)


def test_a_player_can_hold_only_so_many_sockets(ann, bob):
    table = ann.create(GAME)
    with ExitStack() as held:
        for _ in range(quota.SOCKETS_PER_PLAYER):
            held.enter_context(ann.live(table))
        with refused(429, "too_many_sockets"), ann.live(table):
            pass
        with refused(429, "too_many_sockets"):
            ann.get(f"/v1/tables/{table}/events", after=99, wait_ms=1)
        with bob.live(table) as live:
            assert live.view["id"] == table


@pytest.mark.anyio
async def test_a_closed_socket_makes_room():
    counted = Quota("home", Share())
    with (
        counted.counting_socket("ann", most=1),
        pytest.raises(TooMany),
        counted.counting_socket("ann", most=1),
    ):
        pass
    with counted.counting_socket("ann", most=1):
        pass


def test_open_tables_are_counted_across_nodes_and_rebuilds(service, ann, bob):
    keyed = ann.post("/v1/tables", {"game": GAME}, key="k")["id"]
    left, *_ = (ann.create(GAME, listed=False) for _ in range(tables.MOST_OPEN - 1))
    for player in (ann, bob):
        player.send(left, "sit", buy_in=10)
    ann.send(left, "leave")  # it is still hers to answer for
    with service.redis.client() as redis:
        redis.delete(*redis.keys("*:index:made:*"), *redis.keys("*:index:open"))
    assert croupier("rebuild", "--redis-url", service.redis.url).returncode == 0
    with refused(429, "too_many_tables"):
        ann.via(service.apis[1].url).create(GAME)
    assert ann.post("/v1/tables", {"game": GAME}, key="k")["id"] == keyed
    bob.send(left, "close")
    assert ann.create(GAME)


def test_the_manual_states_the_caps():
    assert f"| {quota.SOCKETS_PER_PLAYER} | {quota.SOCKETS_PER_ADDRESS} |" in MANUAL
    assert f"| {tables.MOST_OPEN} | |" in MANUAL


def test_the_manual_states_what_an_address_can_store_in_an_hour():
    budgets = [
        write_budget.MOVE_BYTES.address,
        write_budget.OTHER_BYTES.address,
        throttle.BYTES,
        throttle.BYTES,
    ]
    later_mb = sum(rate.per_s for rate in budgets) * 3600 / 1e6
    first_mb = later_mb + sum(rate.burst for rate in budgets) / 1e6
    assert f"{first_mb:.0f} MB of records in its first hour, and {later_mb:.0f} MB in each" in MANUAL


def test_a_body_announced_as_too_large_is_refused_before_it_is_sent(service):
    with socket.create_connection(("127.0.0.1", service.api.port), PATIENCE_S) as line:
        line.sendall(b"POST /v1/players HTTP/1.1\r\nHost: here\r\nContent-Length: 65537\r\n\r\n")
        assert line.recv(1000).startswith(b"HTTP/1.1 413")


@pytest.mark.anyio
async def test_a_body_that_never_arrives_times_out(monkeypatch):
    monkeypatch.setattr(json_io, "BODY_WITHIN_S", 0.01)
    with pytest.raises(Rejected) as caught:
        await json_io.body_of(
            Request({"type": "http", "headers": [], "job": Job(None)}, asyncio.Event().wait)
        )
    assert caught.value.status == 408


def test_nesting_is_bounded_and_brackets_in_text_are_only_text():
    assert json_io.parse("[" * 64 + '"\\"[[[[[["' + "]" * 64, list)
    assert len(json_io.parse(b"[" + b"{}," * 99 + b"{}]", list)) == 100
    with pytest.raises(Rejected, match="nested too deeply"):
        json_io.parse(b"[" * 65 + b"]" * 65, list)


@pytest.mark.anyio
@pytest.mark.parametrize("protocol", [protocols.Http, protocols.BoundedWebSocket])
async def test_a_client_that_stops_reading_is_dropped(protocol, monkeypatch):
    monkeypatch.setattr(protocols, "STALLED_FOR_S", 0.01)
    state = uvicorn.server.ServerState()
    served = protocol(uvicorn.Config(SimpleNamespace, log_config=None), state, {})
    ours, theirs = socket.socketpair()
    with theirs:
        transport, _ = await asyncio.get_running_loop().connect_accepted_socket(lambda: served, ours)
        transport.write(bytes(10_000_000))
        assert state.connections
        async with asyncio.timeout(PATIENCE_S):
            while state.connections:  # noqa: ASYNC110 (uvicorn has no event for it)
                await asyncio.sleep(0.01)


@pytest.mark.anyio
@pytest.mark.parametrize("requests", [0, 1, 2])
async def test_a_client_that_never_finishes_asking_is_dropped_but_a_slow_answer_is_not(requests, monkeypatch):
    async def slow(scope, receive, send):
        await asyncio.sleep(0.3)
        await send({"type": "http.response.start", "status": 204})
        await send({"type": "http.response.body"})

    monkeypatch.setattr(protocols, "IDLE_FOR_S", 0.1)
    config = uvicorn.Config(slow, log_config=None, timeout_keep_alive=3600)
    served = protocols.Http(config, uvicorn.server.ServerState(), {})
    ours, theirs = socket.socketpair()
    theirs.sendall(b"GET / HTTP/1.1\r\nHost: here\r\n\r\n" * requests + b"GET / HT")
    await asyncio.get_running_loop().connect_accepted_socket(lambda: served, ours)
    reader, writer = await asyncio.open_connection(sock=theirs)
    assert (await asyncio.wait_for(reader.read(), PATIENCE_S)).count(b"204 No Content") == requests
    writer.close()
