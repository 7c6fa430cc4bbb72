"""Bots on `croupier-client` that hold one rated tournament after another, and what must be true of those."""

import asyncio
import json
import threading
from collections import Counter
from contextlib import AsyncExitStack
from functools import partial
from io import BytesIO
from itertools import cycle

from croupier_client import AsyncClient, Bot
from msgspec import convert

from engine.table.values import Result
from events.log.export_reader import read_logs
from events.redis.database import Database
from events.redis.keys import SHARDS
from events.store.shard_clock import shard_time
from services.audit.verify import tournaments
from services.audit.verify.claims import NO_CLAIMS
from services.features.ratings.rating_model import Estimate, rate
from tests.processes import PATIENCE_S, eventually

_ENTRANTS, _FEE = 4, 100


class League(threading.Thread):
    def __init__(self, anyone, urls, turn_ms):
        super().__init__(daemon=True)
        self.members = [anyone.register() for _ in range(_ENTRANTS)]
        self.held, self.failure, self.going_home = [], None, threading.Event()
        self._anyone, self._urls, self._turn_ms = anyone, urls, turn_ms
        self._balance = self.members[0].balance

    def run(self):
        try:
            asyncio.run(self._hold())
        except Exception as error:
            self.failure = error

    async def _hold(self):
        async with AsyncExitStack() as stack:
            clients = [
                await stack.enter_async_context(
                    AsyncClient(self._urls, one.token, timeout_s=2, patience_s=PATIENCE_S)
                )
                for one in self.members
            ]
            terms = {"game": "videtwolle", "entry_fee": _FEE, "turn_ms": self._turn_ms, "rated": True}
            for format in cycle(["knockout", "swiss"]):
                if self.going_home.is_set():
                    return
                made = await clients[0].create_tournament(**terms, format=format, bank_ms=0, pause_ms=300)
                self.held.append(id := made["id"])
                await asyncio.gather(*(client.send_to_tournament(id, "join") for client in clients))
                await clients[0].send_to_tournament(id, "start")
                await asyncio.gather(*(Bot(client, _stand).enter(id) for client in clients))

    def audit(self, found, redis_url):
        if self.failure or self.is_alive():
            return found.faults.append(f"the tournaments were stopped by {self.failure!r}")
        won, rated, ripe = Counter(), Counter(), Counter()
        slowest = asyncio.run(_slowest_time(redis_url))
        for id in self.held:
            export = self._anyone.call("GET", f"/v1/tournaments/{id}/export").content
            logs = read_logs(BytesIO(export))
            verdict = tournaments.verify(next(logs), logs, (), lambda header: NO_CLAIMS)
            records = [json.loads(line) for line in export.splitlines()]
            types = Counter(record.get("type") for record in records)
            paired = sum(len(one["data"]["pairings"]) for one in records if one.get("type") == "round_paired")
            sent_home = types["prize_paid"] + types["entry_refunded"]
            once = (types["table_created"], types["match_decided"], sent_home)
            if verdict.status not in ("finished", "cancelled") or once != (paired, paired, _ENTRANTS):
                found.faults.append(f"tournament {id} has {paired} pairings, {once} and {verdict}")
            won.update({one.player: one.prize - _FEE * (not one.refunded) for one in verdict.standings})
            for result in (one["data"]["result"] for one in records if one.get("type") == "game_ended"):
                rated.update(players := _rated_in(convert(result, Result)))
                ripe.update(players if result["ended_at"] < slowest else ())
            found.counts.update(tournaments=1, matches=paired)
        for one in self.members:
            balance, counts = self._balance + won[one.id], range(ripe[one.id], rated[one.id] + 1)
            try:
                eventually(partial(_has, one, balance, counts))
            except AssertionError:
                found.faults.append(
                    f"{one.name} has {_standing(one)}, and not {balance} ISK and {counts} games"
                )
        return None


def _rated_in(result):
    """Not everyone, if someone was absent."""
    return list(rate(result, dict.fromkeys(result.ranks, Estimate()))) if result.ranks else []


async def _slowest_time(url):
    """Games are rated once every shard's clock has passed them, and here those differ by minutes."""
    database = Database.at(url)
    try:
        return min([(await shard_time(database, shard)).now for shard in SHARDS])
    finally:
        await database.close()


def _has(member, balance, counts):
    isk, games = _standing(member)
    return isk == balance and games in counts


def _stand(view):
    return {"type": "ready"}


def _standing(member):
    return member.balance, sum(
        one["games"] for one in member.get(f"/v1/players/{member.id}/ratings")["items"]
    )
