"""What can go wrong. Each lasts about `for_s` seconds, and then puts right what it broke."""

import random
import signal
import threading
import time
from contextlib import suppress
from functools import cache

import psutil

from events.redis.keys import SHARDS
from services.platform.processes.child_process import python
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
        with Process(python(doomed_archiver.__name__, step, site.store.url), site.archive.env) as doomed:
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
    site.store.detect_failures()
    _freeze(site.store.primary_of(rng.choice(SHARDS)), for_s)
    site.store.heal()


def cut_off_primary(site, rng, for_s):
    """Nodes and workers still reach it, and it is replaced."""
    primary = site.store.primary_of(shard := rng.choice(SHARDS))
    with site.store.cut_off(primary):
        site.store.wait_until_replaced(shard, primary)
        time.sleep(for_s)
    site.store.heal()


def lag_replica_and_kill_primary(site, rng, for_s):
    shard = rng.choice(SHARDS)
    with site.store.lagging(site.store.replica_of(shard), site.store.primary_of(shard)):
        time.sleep(for_s)
        site.store.fail_over(shard)
    site.store.heal()


def lose_replica_and_then_primary(site, rng, for_s):
    """Every table must play on without the replica. It comes back behind, just as its primary dies."""
    shard = rng.choice(SHARDS)
    primary, replica = site.store.primary_of(shard), site.store.replica_of(shard)
    with site.store.lagging(replica, primary):
        site.store.detect_failures()
        replica.kill()
        site.store.wait_until_failed(replica, primary)
        site.crowd.wait_for_play()
        replica.start()
        primary.kill()
        site.store.wait_until_failed(primary, replica)
        time.sleep(1 + for_s)  # long enough for an election
    site.store.heal()


def move_shard(site, rng, for_s):
    with site.store.moving(rng.choice(SHARDS)):
        time.sleep(for_s)


_ANYWHERE = (
    *(kill_api, kill_worker, freeze_api, freeze_worker, drop_replies, flush_queue),
    *(partition_api, partition_worker, kill_archiver_at_each_step, cut_off_archive),
)
ON_ONE_REDIS = (*_ANYWHERE, kill_redis, freeze_redis, step_clock_forward_and_back, step_clock_back)
ON_A_CLUSTER = (
    *(*_ANYWHERE, fail_over, freeze_primary, move_shard),
    *(cut_off_primary, lag_replica_and_kill_primary, lose_replica_and_then_primary),
)


def _kill(process, for_s):
    assert process.running, f"it had already ended by itself:\n{process.latest_output}"
    process.kill()
    time.sleep(for_s)
    process.start(wait=False)  # so the next mishap overlaps its start


def _partition(site, process, for_s):
    """Twice as long as the rest, so that a long one outlasts the process's patience with Redis."""

    assert process.running, f"it had already ended by itself:\n{process.latest_output}"
    held, is_its = sum(proxy.held for proxy in site.network), _owns_port(process.pid)
    for proxy in site.network:
        proxy.isolating = is_its
    try:
        eventually(lambda: sum(proxy.held for proxy in site.network) > held, "a packet to drop")
        time.sleep(2 * for_s)
    finally:
        for proxy in site.network:
            proxy.isolating = lambda client_port: False


def _owns_port(pid):
    """Gives a test of whether a port is this process's, or one of its children's.

    The proxies' threads share each look at /proc. With one each, they took so long that every node timed out
    and reconnected, which made yet more of them look.
    """
    lock, looked_at, ports = threading.Lock(), 0, set()

    @cache
    def is_its(port):
        nonlocal looked_at
        asked_at = time.monotonic()
        with lock:
            if looked_at < asked_at:
                looked_at = time.monotonic()
                ports.clear()
                with suppress(psutil.NoSuchProcess):
                    for one in (parent := psutil.Process(pid), *parent.children()):
                        ports.update(line.laddr.port for line in one.net_connections("tcp4"))
            return port in ports

    return is_its


def _freeze(process, for_s):
    process.freeze()
    time.sleep(for_s)
    process.thaw()
