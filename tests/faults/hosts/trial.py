"""One run of the fault test on separate hosts."""

import time

from events.redis.keys import SHARDS
from tests.client import RetryingClient
from tests.faults.audit import audit
from tests.faults.crowd import playing
from tests.faults.hosts import deployment, fairness, network, shares, sleepers
from tests.faults.onlookers import Onlookers

_TURN_MS = 30_000  # the default


def run(folder, seed, loss_percent):
    with network.running(deployment.HOSTS) as net, deployment.running(folder, net) as site:
        asleep = sleepers.Sleepers(RetryingClient(site.urls[0]))
        with (
            Onlookers(site, folder) as onlookers,
            playing(site, seed, turn_ms=_TURN_MS, restless=False) as crowd,
            net.losing(loss_percent),
        ):
            outage = _lose_a_host(net, site, asleep)
            _rejoin(net, site, asleep)
        site.store.heal()
        found = audit(site, crowd, asleep.tables)
        onlookers.audit(found)
        for table in asleep.tables:
            fairness.check_time_outs(found, table, crowd.anyone.records(table), sleepers.TURN_MS, outage)
        for table in crowd.tables:
            if crowd.anyone.records(table, "turn_timed_out"):
                found.faults.append(f"a player who kept trying to move was timed out at table {table}")
        found.counts["packets_lost"] = net.packets_lost
    return found


def _lose_a_host(net, site, asleep):
    """Cuts off the third host, until the other two have done all its work. Returns the outage.

    At first players still reach its node, which still reaches its own primary. Then they are cut off too.
    """
    cluster, (*survivors, lost, queue) = site.store, net.hosts
    its_servers = [member for member in cluster.members if member.address == lost.address]
    its_shards = frozenset(
        shard for shard in SHARDS if {cluster.primary_of(shard), cluster.replica_of(shard)} & {*its_servers}
    )
    primary, replica = cluster.primary_of(SHARDS[0]), cluster.replica_of(SHARDS[0])
    assert primary in its_servers
    with asleep.watched_at(site.urls[0]) as first, asleep.watched_at(site.urls[1]) as second:
        cluster.detect_failures()
        asleep.start_clocks(last_in=SHARDS[0])
        earliest_failover_at = _now() + primary.node_timeout_ms
        with net.cut_off(lost, *(host.address for host in (*survivors, queue))):
            outage = fairness.Outage(_now(), earliest_failover_at, its_shards)
            assert asleep.try_to_close_one_at(site.urls[2]) == 503, "the cut-off host acknowledged a command"
            cluster.wait_until_replaced(SHARDS[0], primary, *its_servers)
            shares.wait_until_shared(replica, survivors)
            site.crowd.wait_for_everyone()
            with net.cut_off(lost, network.PLAYERS):
                site.crowd.wait_for_everyone()
                asleep.wait_for_time_outs()
                asleep.wait_until_pushed(first)
                asleep.wait_until_pushed(second)
    return outage


def _rejoin(net, site, asleep):
    """Waits until the third host's worker and node are at work again, with no restart."""
    site.wait_until_ready()
    survivor = next(member for member in site.store.members if member.address == net.hosts[0].address)
    shares.wait_until_shared(site.store.primary_of(SHARDS[0], survivor), net.hosts[:-1])
    with asleep.watched_at(site.urls[2]) as sockets:
        asleep.close()
        asleep.wait_until_pushed(sockets)
    site.crowd.wait_for_everyone()


def _now():
    """Every host has this machine's clock, so the shards' times can be compared with it."""
    return time.time_ns() // 1_000_000
