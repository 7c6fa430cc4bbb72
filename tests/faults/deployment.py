"""Two API nodes and two workers, over one Redis or a Cluster and an archive, with proxies in the way."""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from tests.archives import Archive
from tests.client import OPERATOR_TOKEN
from tests.faults import cluster as clusters
from tests.faults.crowd import Crowd
from tests.faults.proxy import Proxy
from tests.faults.stepping import SteppingRedis
from tests.processes import DEFAULT_DURABILITY, Api, Redis, Worker


@dataclass
class Site:
    store: SteppingRedis | clusters.Cluster
    archive: Archive
    queue: Redis
    apis: list[Api]
    workers: list[Worker]
    urls: list[str]
    """Where players reach each API node."""
    proxies: list[Proxy] = field(default_factory=list)
    """One in front of each API node, and one in front of a single Redis."""
    network: list[Proxy] = field(default_factory=list)
    """Those through which nodes and workers reach Redis, or a Cluster's members."""
    crowd: Crowd | None = None

    @property
    def errors(self):
        lines = (line for process in (*self.apis, *self.workers) for line in process.output.splitlines())
        return [line for line in lines if '"level": "error"' in line]

    def start(self, stack):
        """Starts the nodes and workers, which end when the `ExitStack` closes."""
        for process in (*self.apis, *self.workers):
            stack.push(process)
            process.start(wait=False)
        self.wait_until_ready()

    def wait_until_ready(self):
        for api in self.apis:
            api.wait_until(api.is_ready, "the API to be ready")
        for worker in self.workers:
            worker.wait_for_output("worker_started")


def settings(queue, archive, *, durable=True):
    """The environment of each node and worker."""
    return {
        "CROUPIER_QUEUE_URL": queue.url,
        **(DEFAULT_DURABILITY if durable else {}),
        "CROUPIER_OPERATOR_TOKEN": OPERATOR_TOKEN,
        "CROUPIER_STARTING_BALANCE": 1_000_000,
        "CROUPIER_ARCHIVE_AFTER_S": "0",
        **archive.env,
    }


@contextmanager
def running(folder, archive, *, cluster=False, durable=True, workers=2):
    with ExitStack() as stack:
        enter = stack.enter_context
        if cluster:
            store = enter(clusters.running(folder, remote=True, skewed=True))
            url, proxies, network = store.url, [], [member.proxy for member in store.members]
        else:
            store = enter(SteppingRedis(folder / "log", durable=durable))
            proxies = network = [enter(Proxy(store.port))]
            url = f"redis://127.0.0.1:{proxies[0].port}"
        queue = enter(Redis(folder / "queue", durable=False))
        env = settings(queue, archive, durable=durable)
        apis = [Api(url, env), Api(url, env)]
        doors = [enter(Proxy(api.port)) for api in apis]
        site = Site(
            store,
            archive,
            queue,
            apis,
            [Worker(url, env) for _ in range(workers)],
            [f"http://127.0.0.1:{door.port}" for door in doors],
            doors + proxies,
            network,
        )
        site.start(stack)
        yield site
