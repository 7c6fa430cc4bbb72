"""Puts a simulated club into Redis, and reads what the audit wrote of it."""

import csv

from benchmarks.club.playing import OPENING, WALLET, Club
from engine import wallet
from events.log.record import GENESIS, encode_commit
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS


def additions(kind, decisions):
    """The commands that store these commits as a stream."""
    stream, before, head = kind.stream(decisions[0].state.id), None, GENESIS
    for decision in decisions:
        records = kind.seal(before, head, decision)
        before, head = decision.state, records[-1].public.head
        yield (
            stream,
            ("XADD", stream.key, f"{head.seq}-0", "hash", head.hash, "records", encode_commit(records)),
        )


class StoredClub(Club):
    """Every account was opened one second before the club's first game."""

    def __init__(self, seed):
        self._additions = []
        super().__init__(seed, lambda commits: self._additions.extend(additions(TABLES, commits)))

    async def store(self, cluster):
        for member in self.members:
            self._additions += additions(WALLETS, [wallet.create(member.id, "", WALLET, OPENING - 1000)])
        for stream, command in self._additions:
            await cluster.call(stream, *command)


def sheet(folder, name):
    with (folder / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
