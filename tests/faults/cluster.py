"""A real Redis Cluster, by default on loopback: three primaries with a replica each.

A whole Cluster counts no member as failed for a minute, so a machine that stalls causes no failover. A test
that kills or freezes a member calls `detect_failures` first, which shortens that until the next `heal`.
"""

from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle

from redis import Redis as Connection
from redis import RedisError
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from events.redis.keys import SHARDS
from tests.faults.proxy import Proxy
from tests.faults.stepping import clock_ahead
from tests.processes import LOOPBACK, RecentRedis, eventually, free_port

PRIMARIES = 3
_CLOCKS_S = (0, 600, -600, -300, 300, 900)  # how far ahead each remote member's is
PATIENT_TIMEOUT_MS = 60_000
PING_OFTEN = "--cluster-ping-interval", "500"  # the default, half the time-out, would spread news slowly
OPTIONS = {
    "cluster-enabled": "yes",
    "cluster-require-full-coverage": "no",
    "cluster-allow-replica-migration": "no",
    "repl-diskless-sync-delay": 0,
}


def slot_of(shard):
    return key_slot(shard.prefix.encode())


class Member(RecentRedis):
    node_timeout_ms = 1000

    def __init__(self, folder, address=LOOPBACK):
        self.bus_port = free_port()
        options = OPTIONS | {"cluster-port": self.bus_port, "cluster-node-timeout": self.node_timeout_ms}
        flags = (word for name, value in options.items() for word in (f"--{name}", value))
        super().__init__(folder, *flags, address=address)
        self.announced_port, self.announced_bus_port = self.port, self.bus_port
        self._client = Connection.from_url(self.url, protocol=2, decode_responses=True)
        self._client.response_callbacks.clear()

    def kill(self):
        super().kill()
        self._client.connection_pool.disconnect()

    def call(self, *command):
        """The reply as Redis gave it."""
        return self._client.execute_command(*command)

    @property
    def id(self):
        return self.call("CLUSTER", "MYID")

    @property
    def is_primary(self):
        return self.call("ROLE")[0] == "master"


class RemoteMember(Member):
    """As if on a machine of its own: it has its own clock and address, and is reached through proxies."""

    node_timeout_ms = 2000  # on a busy machine, the proxies can stall for a second

    def __init__(self, folder, number, ahead_s):
        super().__init__(folder)
        self.env |= clock_ahead(ahead_s)
        self.host = f"127.0.3.{number + 1}"
        self.proxy, self.bus_proxy = Proxy(self.port), Proxy(self.bus_port)
        self.announced_port, self.announced_bus_port = self.proxy.port, self.bus_proxy.port
        self.command += [
            *("--bind-source-addr", self.host, "--cluster-announce-ip", "127.0.0.1"),
            *("--cluster-announce-port", str(self.announced_port)),
            *("--cluster-announce-bus-port", str(self.announced_bus_port)),
        ]


class Cluster:
    def __init__(self):
        self.members = []

    @property
    def url(self):
        return f"redis://{self.members[0].address}:{self.members[0].announced_port}"

    def form(self):
        primaries, replicas = self.members[:PRIMARIES], self.members[PRIMARIES:]
        for number, member in enumerate(primaries):
            first, end = (REDIS_CLUSTER_HASH_SLOTS * n // PRIMARIES for n in (number, number + 1))
            member.call("CLUSTER", "ADDSLOTSRANGE", first, end - 1)
        for number, member in enumerate(self.members):
            member.call("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
        for number, member in enumerate(self.members):
            for other in self.members[:number]:
                member.call("CLUSTER", "MEET", other.address, other.announced_port, other.announced_bus_port)
        for primary, replica in zip(cycle(primaries), replicas):
            eventually(lambda p=primary, r=replica: p.id in r.call("CLUSTER", "NODES"), "members to meet")
            replica.call("CLUSTER", "REPLICATE", primary.id)

    def detect_failures(self):
        """Until `heal`, a member that is silent for a second or two counts as failed. None may be frozen."""
        for member in self.members:
            if member.running:
                member.call("CONFIG", "SET", "cluster-node-timeout", member.node_timeout_ms)

    def primary_of(self, shard, witness=None):
        """By the word of `witness`, or else of the first member that is running."""
        witness = witness or next(member for member in self.members if member.running)
        ranges = witness.call("CLUSTER", "SLOTS")
        [port] = [primary[1] for first, last, primary, *_ in ranges if first <= slot_of(shard) <= last]
        return next(member for member in self.members if member.announced_port == port)

    def replicas_of(self, shard):
        primary = self.primary_of(shard)
        following = ["slave", primary.address, primary.announced_port]
        return [member for member in self.members if member.running and member.call("ROLE")[:3] == following]

    def replica_of(self, shard):
        return self.replicas_of(shard)[0]

    def fail_over(self, shard):
        """Kills the shard's primary, and gives it once every member knows that a replica has taken over."""
        primary = self.primary_of(shard)
        self.detect_failures()
        primary.kill()
        self.wait_until_replaced(shard, primary)
        return primary

    def wait_until_replaced(self, shard, primary, *cut_off):
        rest = [member for member in self.members if member.running and member not in (primary, *cut_off)]
        eventually(
            lambda: all(self.primary_of(shard, one) is not primary for one in rest), "a replica to take over"
        )

    def wait_until_failed(self, member, witness):
        """Until the witness knows that most primaries count the member as failed."""
        at = f":{member.announced_port}@"
        eventually(
            lambda: any(
                at in line and ",fail " in line for line in witness.call("CLUSTER", "NODES").splitlines()
            ),
            "the Cluster to agree that a member has failed",
        )

    @contextmanager
    def cut_off(self, *some):
        """Parts these remote members from the others. Clients still reach them all."""
        self.detect_failures()
        for member in self.members:
            far = {other.host for other in self.members if (other in some) != (member in some)}
            member.proxy.parted = member.bus_proxy.parted = far
        try:
            yield
        finally:
            for member in self.members:
                member.proxy.parted = member.bus_proxy.parted = set()

    @contextmanager
    def lagging(self, replica, primary):
        """Holds back what a remote replica is sent to copy, while it stays in touch with the Cluster."""
        primary.proxy.parted = {replica.host}
        try:
            yield
        finally:
            primary.proxy.parted = set()

    @contextmanager
    def moving(self, shard):
        """Moves the shard's slot to another primary. Gives a function that moves some keys ahead."""
        slot, source = slot_of(shard), self.primary_of(shard)
        target = next(primary for primary in map(self.primary_of, SHARDS) if primary is not source)

        def move(*keys):
            source.call("MIGRATE", target.address, target.port, "", 0, 5000, "KEYS", *keys)

        target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", source.id)
        source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", target.id)
        yield move
        while keys := source.call("CLUSTER", "GETKEYSINSLOT", slot, 2):
            move(*keys)
        for member in (target, source):
            member.call("CLUSTER", "SETSLOT", slot, "NODE", target.id)
        self.heal()

    def heal(self):
        """Starts whatever isn't running, and waits until each primary has a replica that could take over."""
        for member in self.members:
            member.thaw() if member.running else member.start()
        try:
            eventually(self._settle, "the Cluster to be whole")
        except AssertionError as error:
            for member in self.members:
                error.add_note(f"{member.call('ROLE')}\n{member.call('CLUSTER', 'NODES')}")
            raise

    def _settle(self):
        """True if the Cluster is whole, in which case it now has the long time-out."""
        if self._is_whole():
            for member in self.members:
                member.call("CONFIG", "SET", "cluster-node-timeout", PATIENT_TIMEOUT_MS)
            if self._is_whole():
                return True
            self.detect_failures()  # it stalled just then, and a failure is forgotten after two time-outs
        return False

    def _is_whole(self):
        with suppress(RedisError):
            roles = [member.call("ROLE") for member in self.members]
            maps = [member.call("CLUSTER", "NODES") for member in self.members]
            owners = {
                str([(first, last, primary[1]) for first, last, primary, *_ in m.call("CLUSTER", "SLOTS")])
                for m in self.members
            }
            replicas = len(self.members) - PRIMARIES
            return (
                sum(role[0] == "slave" and role[3] == "connected" for role in roles) == replicas
                and all(nodes.count("slave") == replicas and "fail" not in nodes for nodes in maps)
                and len(owners) == 1
                and all("cluster_state:ok" in member.call("CLUSTER", "INFO") for member in self.members)
                and not self._has_failure_reports()
            )
        return False

    def _has_failure_reports(self):
        """Reports outlive a partition, and would let a primary that is cut off next count a majority."""
        ids, primaries = [one.id for one in self.members], [one for one in self.members if one.is_primary]
        return any(one.call("CLUSTER", "COUNT-FAILURE-REPORTS", id) for one in primaries for id in ids)


@contextmanager
def running(folder, *, remote=False, skewed=False, replicas=PRIMARIES):
    """Remote members' clocks differ if `skewed`. With four replicas, the first primary has two."""
    cluster = Cluster()
    with ExitStack() as stack:
        for number in range(PRIMARIES + replicas):
            home = folder / f"member-{number}"
            member = (
                RemoteMember(home, number, _CLOCKS_S[number] if skewed else 0) if remote else Member(home)
            )
            if remote:
                stack.enter_context(member.proxy)
                stack.enter_context(member.bus_proxy)
            member.command += PING_OFTEN
            cluster.members.append(stack.enter_context(member))
        cluster.form()
        cluster.heal()
        yield cluster
