"""The library checks its games against the journal: at a real service, and at one that lies."""

import asyncio
import json
import logging
from secrets import token_hex

import httpx
import pytest
from croupier_client import AsyncClient, Bot, CroupierError, Unreachable
from croupier_client.journal import checker, schedule, store

from events.log import checkpoint, receipt
from tests.processes import PATIENCE_S
from tests.receipts.mock_journal import REWRITES, STRANGERS_KEY, MockJournal, fork, record_hash
from tests.services.api.client.mock_service import answered_by, problem

pytestmark = pytest.mark.anyio


class Service(MockJournal):
    """`deliver` may delay or replace a reply to a request for proofs, once that reply has been made."""

    def __init__(self):
        super().__init__(5)
        self.now_s = 1_000_000.0

    async def deliver(self, reply):
        return httpx.Response(200, json=reply)

    async def answer(self, request):
        if request.url.path == "/.well-known/jwks.json":
            return httpx.Response(200, json=self.keys())
        return await self.deliver(self.reply(request.url))

    def client(self, folder=None):
        return answered_by(self.answer, folder=folder, patience_s=0)

    def settle(self, client, is_entered=True):
        """Shows the client a settled game, as its table would."""
        hash = token_hex(32)
        self.hashes += [hash] * is_entered
        client._checks.add("7ab1e", {"data": {"number": 1}, "hash": hash})
        return hash


@pytest.fixture
def mock(monkeypatch):
    mock = Service()
    for module in checker, schedule:
        monkeypatch.setattr(module, "time", lambda: mock.now_s)
    return mock


@pytest.fixture
def warnings(caplog):
    return lambda: [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]


async def until(check):
    async with asyncio.timeout(PATIENCE_S):
        while not check():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def test_a_real_game_is_found_in_the_journal_unasked(anyone, tmp_path, monkeypatch, warnings):
    monkeypatch.setattr(schedule, "AFTER_GAME_S", 0.1)
    monkeypatch.setattr(schedule, "BETWEEN_CHECKS_S", 0)
    async with AsyncClient(anyone.url, folder=tmp_path) as client:
        await client.register(token_hex(6))
        table = (await client.create_table(game="videtwolle", seats=2, games=1, pause_ms=0))["id"]
        await client.send(table, {"type": "sit", "buy_in": 100})
        await client.send(table, {"type": "add_bot"})
        await Bot(client, lambda view: {"type": "ready"}).play(table)
        saved = store.JournalStore(tmp_path)
        await until(lambda: saved.read().checkpoint and not saved.read().pending)
        proof = checkpoint.parse_proof(await client.proof(table, 1))
        status = await client.check_journal()
    assert proof.position < checkpoint.parse(status.checkpoint).size
    assert checkpoint.is_signed(status.checkpoint, receipt.read_keys((tmp_path / "jwks.json").read_bytes()))
    assert (status.faults, warnings()) == ([], [])


@pytest.mark.parametrize("rewrite", REWRITES)
async def test_a_rewrite_is_told_once_and_both_checkpoints_are_kept(rewrite, mock, tmp_path, warnings):
    async with mock.client(tmp_path) as client:
        mock.settle(client)
    before = mock.note()
    rewrite(mock)
    after = mock.note()
    async with mock.client(tmp_path) as client:
        for _ in range(2):
            status = await client.check_journal()
            assert status.checkpoint == mock.note()
            mock.grow()
    assert [(fault.kind, fault.kept, fault.offered) for fault in status.faults] == [
        ("changed", before, after)
    ]
    [warning] = warnings()
    assert REWRITES[rewrite] in warning
    assert "an honest restore from a backup looks the same" in warning


async def test_a_dropped_game_is_told_once_after_two_late_checks_and_cleared_if_it_comes(mock, warnings):
    async with mock.client() as client:
        dropped = mock.settle(client, is_entered=False)
        told = []
        for wait_s in 3, 86_400, 3, 300, 300:
            mock.now_s += wait_s
            mock.settle(client)
            status = await client.check_journal()
            told.append(len(warnings()))
        assert told == [0, 0, 0, 1, 1]
        assert "Game 1 at table 7ab1e still isn't in the journal" in warnings()[0]
        assert "may only be late" in warnings()[0]
        assert [(fault.kind, fault.hash) for fault in status.faults] == [("missing", dropped)]
        mock.hashes.append(dropped)
        status = await client.check_journal()
    assert (status.pending, status.faults) == ([], [])


async def test_a_badly_signed_checkpoint_is_told_once_and_is_not_trusted(mock, warnings):
    async with mock.client() as client:
        kept = (await client.check_journal()).checkpoint
        mock.key = STRANGERS_KEY
        for _ in range(2):
            mock.settle(client)
            status = await client.check_journal()
    assert (status.checkpoint, len(status.pending), len(warnings())) == (kept, 2, 1)
    assert [fault.kind for fault in status.faults] == ["badly_signed"]


async def test_another_entrys_proof_is_caught(mock, warnings):
    async with mock.client() as client:
        hash = mock.settle(client, is_entered=False)
        mock.deliver = lambda reply: Service.deliver(mock, reply | {"proofs": {hash: mock.proof(0)}})
        status = await client.check_journal()
    assert ([fault.kind for fault in status.faults], len(warnings())) == (["bad_proof"], 1)


async def test_outages_and_a_new_key_are_no_fault(mock, warnings):
    async with mock.client() as client:
        await client.check_journal()
        mock.settle(client)
        for failure, error in (
            (problem(503, "unavailable"), Unreachable),
            (httpx.Response(200, text="<h1>Sign in to this wifi</h1>"), CroupierError),
        ) * 2:
            mock.now_s += 3600
            mock.deliver = lambda _, failure=failure: asyncio.sleep(0, failure)
            with pytest.raises(error):
                await client.check_journal()
        del mock.deliver
        mock.rotate_key()
        status = await client.check_journal()
    assert (status.checkpoint, status.pending, status.faults, warnings()) == (mock.note(), [], [], [])


@pytest.mark.parametrize("lies", [False, True])
async def test_replies_that_cross_raise_no_alarm_and_prove_nothing_from_a_fork(lies, mock, tmp_path):
    async with mock.client(tmp_path) as first, mock.client(tmp_path) as second:
        await first.check_journal()
        mock.settle(first)

        async def overtaken(reply):
            del mock.deliver
            fork(mock) if lies else mock.grow(3)
            await second.check_journal()
            return await mock.deliver(reply)

        mock.deliver = overtaken
        status = await first.check_journal()
    assert (status.checkpoint, status.faults) == (mock.note(), [])
    assert len(status.pending) == lies  # its proof was of a journal that the kept checkpoint doesn't extend


async def test_games_are_checked_in_batches(mock, monkeypatch):
    monkeypatch.setattr(schedule, "AFTER_GAME_S", 0)
    monkeypatch.setattr(schedule, "MANY_GAMES", 40)

    async def play(games):
        for _ in range(games):
            mock.settle(client)
            await asyncio.sleep(0)

    async with mock.client() as client:
        await play(1)
        await until(lambda: not client._checks._store.read().pending)
        await play(39)
        assert len(mock.asked) == 1
        await play(1)
        await until(lambda: not client._checks._store.read().pending)
        await play(2)
    assert list(map(len, mock.asked)) == [1, 32, 8, 2]


@pytest.mark.parametrize("is_silent", [False, True])
async def test_a_check_that_fails_at_close_is_left_for_the_next_run(is_silent, mock, tmp_path):
    async with asyncio.timeout(PATIENCE_S), mock.client(tmp_path) as client:
        hash = mock.settle(client)
        mock.deliver = lambda _: asyncio.sleep(3600 * is_silent, problem(500, "internal"))
    del mock.deliver
    for _ in range(2):
        await mock.client(tmp_path).close()
    assert mock.asked == [[hash], [hash]]


@pytest.mark.parametrize("damage", ["{", "[]", '{"checkpoint": 1}'])
async def test_a_damaged_file_is_set_aside(damage, mock, tmp_path, warnings):
    (tmp_path / "journal.json").write_text(damage)
    async with mock.client(tmp_path) as client:
        mock.settle(client)
    assert json.loads((tmp_path / "journal.json").read_text())["checkpoint"] == mock.note()
    assert ((tmp_path / "journal.damaged").read_text(), len(warnings())) == (damage, 1)


async def test_what_is_kept_is_bounded_and_the_first_evidence_stays(mock, monkeypatch):
    monkeypatch.setattr(store, "MOST_GAMES", 3)
    async with mock.client() as client:
        games = [mock.settle(client, is_entered=False) for _ in range(5)]
        first = (await client.check_journal()).checkpoint
        for number in range(store.MOST_FAULTS + 5):
            mock.hashes[0] = record_hash(-1 - number)
            status = await client.check_journal()
    assert [game.hash for game in status.pending] == games[2:]
    assert (len(status.faults), status.faults[0].kept) == (store.MOST_FAULTS, first)
