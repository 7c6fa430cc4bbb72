"""Puts saved keys and segments back, and compares a service's replies with those that were saved."""

import gzip
import json
import time
from contextlib import contextmanager
from pathlib import Path

from tests.faults.stepping import clock_ahead
from tests.processes import RecentRedis

HERE = Path(__file__).parent


def load(name):
    return json.loads(gzip.decompress((HERE / f"{name}.json.gz").read_bytes()))


def write_keys(saved, client):
    for write in saved["writes"]:
        client.execute_command(*(word.encode("latin-1") for word in write))


def write_segments(saved, archive):
    for name, data in saved["segments"].items():
        archive.write(name, data.encode("latin-1"))


def redis_at(saved, folder, later_s=2):
    """An empty Redis whose clock starts `later_s` after the data was saved. The service takes its time from
    Redis, so what expires is as old in every run of a test."""
    redis = RecentRedis(folder, durable=False)
    redis.env |= clock_ahead(saved["at"] // 1000 + later_s - int(time.time()))
    return redis


@contextmanager
def redis_with(saved, folder, archive, later_s=2):
    """Runs `redis_at` with the saved keys in it, and the saved segments in the archive."""
    write_segments(saved, archive)
    with redis_at(saved, folder, later_s) as redis:
        with redis.client() as client:
            write_keys(saved, client)
        yield redis


def holds(reply, saved, but=("now",)):
    """A reply may have gained fields, and time has passed."""
    if isinstance(saved, dict):
        return all(
            name in reply and holds(reply[name], value, but)
            for name, value in saved.items()
            if name not in but
        )
    if isinstance(saved, list):
        return len(reply) == len(saved) and all(holds(*pair, but) for pair in zip(reply, saved, strict=True))
    return reply == saved
