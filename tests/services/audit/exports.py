"""Logs with no Redis: what the service would export for a driven table, and what a forger would make of it.

log = Stream(driver).export()
log.first("escrow_paid")["data"]["amount"] += 1
assert not log.rechained().verdict().ok
"""

import gzip
import json
from functools import cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from engine.messages import Decision
from engine.table import events as e
from events.log import export_format
from events.log.export_reader import read_log
from events.log.record import GENESIS
from services.audit.verify import verify
from services.platform.commit.tables import TABLES, opened_through


class Stream:
    """A driver's commits as Redis would hold them."""

    def __init__(self, driver):
        self.commits, self.stored, head = list(driver.commits), [], GENESIS
        for commit in self.commits:
            self.stored += TABLES.seal(commit.before, head, Decision(commit.events, commit.after))
            head = self.stored[-1].public.head

    def saved(self, viewer=None, *, game=None, commits=None):
        """The bytes of an export, taken when the table had this many commits."""
        so_far = self.commits[:commits]
        state = so_far[-1].after
        after, through = span(so_far, game) if game else (0, state.seq)
        previous = self.stored[after - 1].public.head if after else GENESIS
        records = [stored.shown_to(viewer, opened_through(state)) for stored in self.stored[after:through]]
        header = export_format.header_line(state.id, records[-1].head, previous if game else None, game)
        return header + export_format.record_lines(records)

    def export(self, viewer=None, **which):
        return Log.parsed(self.saved(viewer, **which))


def span(commits, game):
    """The record before one game's log, and its last."""
    after, through = 0, commits[-1].after.seq
    for commit in commits:
        for event in commit.events:
            if isinstance(event, e.GameStarted) and event.number == game - 1:
                after = commit.after.seq - len(commit.events)
            elif isinstance(event, e.GameSettled) and event.number == game:
                through = commit.after.seq
    return after, through


class Log(NamedTuple):
    """Plain JSON values, to be edited at will."""

    header: dict
    records: list[dict]

    @classmethod
    def parsed(cls, saved):
        header, *records = map(json.loads, saved.splitlines())
        return cls(header, records)

    def saved(self):
        return "".join(json.dumps(value) + "\n" for value in (self.header, *self.records)).encode()

    def verdict(self, *stored):
        return verdict_on(self.saved(), *stored)

    def all(self, type, **data):
        return [r for r in self.records if r["type"] == type and data.items() <= r["data"].items()]

    def first(self, type, **data):
        return self.all(type, **data)[0]

    def rechained(self):
        """Every number, seal and hash worked out afresh."""
        previous, records = self.header.get("previous", {"seq": 0, "hash": GENESIS.hash}), []
        for record in self.records:
            public = {key: value for key, value in record.items() if key not in ("hash", "secret")}
            public["seq"] = previous["seq"] + 1
            secret = {"secret": record["secret"]} if "secret" in record else {}
            if secret:
                public["seal"] = _digest("", record["secret"])
            previous = {"seq": public["seq"], "hash": _digest(previous["hash"], public)}
            records.append(public | secret | previous)
        return Log(self.header | {"head": previous}, records)


@cache
def saved_log(name):
    """One that a real service wrote."""
    return gzip.decompress((Path(__file__).parents[2] / "saved_logs" / f"{name}.jsonl.gz").read_bytes())


def verdict_on(saved, *stored):
    return verify(*read_log(BytesIO(saved)), stored)


def _digest(prefix, value):
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return sha256((prefix + text).encode()).hexdigest()
