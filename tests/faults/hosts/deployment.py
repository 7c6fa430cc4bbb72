"""Three hosts, each with an API node, a worker, a Cluster's primary, and the replica of another's primary.

A fourth host has the job queue. The archive is a folder that all of them share.
"""

from contextlib import ExitStack, contextmanager

from tests.archives import Folder
from tests.faults.cluster import PING_OFTEN, PRIMARIES, Cluster, Member
from tests.faults.deployment import Site, settings
from tests.processes import Api, RecentRedis, Worker

HOSTS = PRIMARIES + 1
_OPEN_TO_OTHER_HOSTS = ["--protected-mode", "no"]
_RQ_IS_CUT_OFF = "could not connect to Redis instance", "Redis connection timeout"


class HostedMember(Member):
    node_timeout_ms = 5000  # the least time for which a server that is cut off keeps its shards down

    def __init__(self, folder, host):
        super().__init__(folder, host.address)
        self.command += [*_OPEN_TO_OTHER_HOSTS, *PING_OFTEN]
        host.place(self)


class HostedSite(Site):
    @property
    def errors(self):
        """All but those in which RQ rightly says that it can't reach the queue."""
        return [line for line in super().errors if not any(words in line for words in _RQ_IS_CUT_OFF)]


@contextmanager
def running(folder, network):
    *hosts, last = network.hosts
    with ExitStack() as stack:
        cluster, archive = Cluster(), Folder(folder / "archive")
        # The primaries, and then their replicas. The third host has the first shard, which does extra jobs.
        for number, host in enumerate([hosts[2], hosts[0], hosts[1], *hosts]):
            cluster.members.append(stack.enter_context(HostedMember(folder / f"member-{number}", host)))
        cluster.form()
        cluster.heal()
        queue = RecentRedis(folder / "queue", *_OPEN_TO_OTHER_HOSTS, durable=False, address=last.address)
        env = settings(stack.enter_context(last.place(queue)), archive)
        apis = [host.place(Api(cluster.url, env, host.address)) for host in hosts]
        workers = [host.place(Worker(cluster.url, env)) for host in hosts]
        site = HostedSite(cluster, archive, queue, apis, workers, [api.url for api in apis])
        site.start(stack)
        yield site
