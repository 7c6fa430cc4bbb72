"""Every key but the streams and the directory of names is lost, with real nodes and a real worker."""

import asyncio
import json
import time

import pytest

from engine.table.commands import Leave, Sit
from events.redis.connection import Unavailable
from services.features.tables.tables import submit
from tests.client import Client, refused, seated
from tests.end_to_end.play import GAME, SHORT, dealt, finish, play_one_game
from tests.end_to_end.service import running
from tests.processes import croupier, eventually
from tests.services.cluster import Cluster, befall, lost_request

TURN_MS = 2500


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A service of its own, at which Ann and Bob have played each game."""
    with running(tmp_path_factory.mktemp("rebuild")) as service:
        players = [Client(service.api.url).register(name) for name in ("Ann", "Bob")]
        yield service, players, [play_one_game(game, players) for game in SHORT]


def findable(ann, closed, unpaid):
    return {
        "names": ann.items("/v1/players", limit=1),
        "open": [view["id"] for view in ann.items("/v1/tables", limit=2)],
        "closed": [view["id"] for view in ann.items("/v1/tables", status="closed", limit=2)],
        "history": ann.items(f"/v1/players/{ann.id}/games", limit=2),
        "results": [ann.items(f"/v1/tables/{table}/games") for table in (*closed, unpaid)],
        "logs": [ann.export(table, game=1)[0]["head"] for table in closed],
    }


async def strand_transfers(service, player, leaving, joining):
    """As a node would that died halfway through each."""
    cluster = Cluster(service.redis.url)
    wallet = await cluster.wallet(player)
    befall(cluster.context, "wallet", lost_request)
    await submit(cluster.context, leaving, wallet, Leave())
    befall(cluster.context, "table", lost_request)
    with pytest.raises(Unavailable):
        await submit(cluster.context, joining, wallet, Sit(70))
    await cluster.close()


def books(service):
    done = croupier("ledger", "--redis-url", service.redis.url, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    "stopped", [pytest.param(True, marks=pytest.mark.thorough), False], ids=["stopped", "running"]
)
async def test_the_service_carries_on_after_a_rebuild(played, stopped):
    service, (ann, bob), finished = played
    cat, dan = ann.register(), ann.register()
    service.worker.freeze()  # so that the work below is still to be done when its due times are lost
    unpaid, *players = dealt(ann, bob)
    finish(unpaid, *players)
    leaving, joining = seated(GAME, cat, seats=2), cat.create(GAME)
    first = ann.send(joining, "sit", buy_in=30, id="once")
    ann.send(joining, "sit_out", id="twice")
    await strand_transfers(service, cat, leaving, joining)
    timed = seated(GAME, cat, dan, turn_ms=TURN_MS, max_timeouts=1, listed=False)
    deadline = cat.view(timed)["deadline"]
    before, balance = findable(ann, finished, unpaid), ann.balance

    if stopped:
        service.api.kill()
        service.worker.kill()
    with service.redis.client() as redis:
        keys = redis.scan_iter(count=1000)
        redis.delete(*(key for key in keys if b":log:" not in key and not key.endswith(b":directory")))
    if stopped:
        assert books(service)["in_transit"] == 1000 + 70
        await asyncio.sleep(max(0, deadline / 1000 - time.time()))
    else:
        service.worker.thaw()
        assert (ann.items("/v1/tables"), ann.view(unpaid)["status"]) == ([], "settling")
    done = croupier("rebuild", "--redis-url", service.redis.url)
    assert (done.returncode, done.stderr) == (0, "")
    service.revive()

    assert findable(ann, finished, unpaid) == before
    assert ann.send(joining, "sit", buy_in=30, id="once")["hash"] == first["hash"]
    assert ann.balance == balance
    with refused(409, "id_reused"):
        ann.send(joining, "sit_in", id="twice")
    with refused(409, "name_taken"):
        ann.register("ann")
    ann.wait_for(unpaid, status="waiting")
    ann.wait_for(joining, lambda view: [seat["stack"] for seat in view["seats"]] == [30, 70])
    eventually(lambda: leaving not in cat.get("/v1/me")["tables"], "Cat's stack to come home")

    timed_out = eventually(lambda: cat.records(timed, "turn_timed_out"), "the clock to run out")[0]
    if stopped:
        extended = cat.records(timed, "clock_extended")[0]
        assert extended["data"]["gap_from"] < deadline < extended["data"]["gap_to"]
        assert timed_out["data"]["deadline"] > extended["data"]["gap_to"]
    cat.wait_for(timed, status="waiting")
    assert books(service)["differences"] == []
