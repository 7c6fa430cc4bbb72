"""What can go wrong. Each lasts about `for_s` seconds, and then puts right what it broke."""

import random
import signal
import sys
import time
from contextlib import suppress
from functools import cache

import psutil

from events.redis.keys import SHARDS
from tests.faults import doomed_archiver
from tests.faults.stepping import HOUR_S
from tests.processes import Process, eventually


def kill_api(site, rng, for_s):
    _kill(rng.choice(site.apis), for_s)


def kill_worker(site, rng, for_s):
    _kill(rng.choice(site.workers), for_s)


def kill_redis(site, rng, for_s):
    _kill(site.store, for_s)


def freeze_api(site, rng, for_s):
    _freeze(rng.choice(site.apis), for_s)


def freeze_worker(site, rng, for_s):
    _freeze(rng.choice(site.workers), for_s)


def freeze_redis(site, rng, for_s):
    _freeze(site.store, for_s)


def partition_api(site, rng, for_s):
    _partition(site, rng.choice(site.apis), for_s)


def partition_worker(site, rng, for_s):
    """It still reaches the queue, and so takes jobs that it can't do."""
    _partition(site, rng.choice(site.workers), for_s)


def step_clock_forward_and_back(site, rng, for_s):
    site.store.step(HOUR_S)
    time.sleep(for_s)
    site.crowd.wait_for_play()
    site.store.step(-HOUR_S)


def step_clock_back(site, rng, for_s):
    site.store.step(-round(rng.uniform(2, HOUR_S)))
    time.sleep(for_s)


def drop_replies(site, rng, for_s):
    luck, lost = random.Random(rng.random()), sum(proxy.lost for proxy in site.proxies)
    for proxy in site.proxies:
        proxy.losing = lambda reply: luck.random() < (0.5 if b"appended" in reply else 0.1)
    time.sleep(for_s)
    eventually(lambda: sum(proxy.lost for proxy in site.proxies) > lost, "a reply to lose")
    for proxy in site.proxies:
        proxy.losing = lambda reply: False


def flush_queue(site, rng, for_s):
    until = time.monotonic() + for_s
    with site.queue.client() as client:
        while time.monotonic() < until:
            client.flushall()
            time.sleep(0.005)


def kill_archiver_at_each_step(site, rng, for_s):
    for step in doomed_archiver.STEPS:
        with Process(
            [sys.executable, doomed_archiver.__file__, step, site.store.url], site.archive.env
        ) as doomed:
            assert doomed.wait() == -signal.SIGKILL, doomed.output


def cut_off_archive(site, rng, for_s):
    """Lasts until every table has played on, and archiving has failed."""

    def failures():
        return sum(worker.output.count("archive_unavailable") for worker in site.workers)

    site.crowd.wait_for_play()
    before = failures()
    with site.archive.cut_off():
        time.sleep(for_s)
        eventually(lambda: failures() > before, "archiving to fail")
        site.crowd.wait_for_play()


def fail_over(site, rng, for_s):
    site.store.fail_over(rng.choice(SHARDS))
    time.sleep(for_s)
    site.store.heal()


def freeze_primary(site, rng, for_s):
    """If it is replaced meanwhile, it wakes up believing that it is still the primary."""
    _freeze(site.store.primary_of(rng.choice(SHARDS)), for_s)
    site.store.heal()


def move_shard(site, rng, for_s):
    with site.store.moving(rng.choice(SHARDS)):
        time.sleep(for_s)


_ANYWHERE = (
    *(kill_api, kill_worker, freeze_api, freeze_worker, drop_replies, flush_queue),
    *(partition_api, partition_worker, kill_archiver_at_each_step, cut_off_archive),
)
ON_ONE_REDIS = (*_ANYWHERE, kill_redis, freeze_redis, step_clock_forward_and_back, step_clock_back)
ON_A_CLUSTER = (*_ANYWHERE, fail_over, freeze_primary, move_shard)


def _kill(process, for_s):
    assert process.running, f"it had already ended by itself:\n{process.latest_output}"
    process.kill()
    time.sleep(for_s)
    process.start(wait=False)  # so the next mishap overlaps its start


def _partition(site, process, for_s):
    """Twice as long as the rest, so that a long one outlasts the process's patience with Redis."""

    @cache
    def is_its(client_port):
        parent = psutil.Process(process.pid)
        for one in (parent, *parent.children()):
            with suppress(psutil.NoSuchProcess):
                if any(line.laddr.port == client_port for line in one.net_connections("tcp4")):
                    return True
        return False

    assert process.running, f"it had already ended by itself:\n{process.latest_output}"
    held = sum(proxy.held for proxy in site.network)
    for proxy in site.network:
        proxy.isolating = is_its
    eventually(lambda: sum(proxy.held for proxy in site.network) > held, "a packet to drop")
    time.sleep(2 * for_s)
    for proxy in site.network:
        proxy.isolating = lambda client_port: False


def _freeze(process, for_s):
    process.freeze()
    time.sleep(for_s)
    process.thaw()
