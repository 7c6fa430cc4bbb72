import pytest

from engine.messages import Lane
from engine.table.commands import Sit
from engine.table.settings import Settings
from services.features.tables import throttle
from services.features.tables.tables import create_table, submit
from services.platform.commit.tables import TABLES
from services.platform.limits.rates import Rate

pytestmark = pytest.mark.anyio


async def test_past_an_addresss_budget_its_tables_wait_and_no_others_do(cluster, monkeypatch):
    monkeypatch.setattr(throttle, "BYTES", Rate(per_s=1, burst=100))
    people, worker = [await cluster.player(name) for name in ("Ann", "Bob")], cluster.worker()

    async def status_after_its_payout_is_tried(address):
        settings = Settings("videtwolle", seats=2, turn_ms=None)
        table = (await create_table(cluster.context, people[0], settings, None, address)).state.id
        for person in people:
            await submit(cluster.context, table, person, Sit(50))
        await cluster.finish_game(table, people)
        await cluster.work(stream := TABLES.stream(table), Lane.CHORE, worker)
        is_put_off = await cluster.due_at(stream, Lane.CHORE) > await cluster.now(stream) + 60_000
        return (await cluster.state(table)).status, is_put_off

    addresses = ["home", "home", "away", None, None]
    found = [await status_after_its_payout_is_tried(address) for address in addresses]
    assert found == [("waiting", False), ("settling", True), *[("waiting", False)] * 3]
