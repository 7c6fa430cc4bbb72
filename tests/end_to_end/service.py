"""A whole service as separate processes, so that a test can stop any one of them."""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from tests.client import WITH_OPERATOR
from tests.processes import Api, Redis, Worker


@dataclass(frozen=True)
class Service:
    redis: Redis
    queue: Redis
    apis: list[Api]
    worker: Worker

    @property
    def api(self):
        return self.apis[0]

    @property
    def processes(self):
        return [self.redis, self.queue, *self.apis, self.worker]

    @property
    def output(self):
        return "".join(process.output for process in (*self.apis, self.worker))

    def revive(self):
        """Starts whatever isn't running, and waits until all is at work."""
        for process in self.processes:
            if process.running:
                process.thaw()
            else:
                process.start(wait=isinstance(process, Redis))
        for api in self.apis:
            api.wait_until(api.is_ready, "the API to be ready")
        self.worker.wait_for_output("worker_started")


@contextmanager
def running(folder, *, nodes=1, durable=False, server=Redis):
    redis, queue = server(folder / "log", durable=durable), Redis(folder / "queue", durable=False)
    env = WITH_OPERATOR | {"CROUPIER_QUEUE_URL": queue.url, "CROUPIER_LOG_LEVEL": "debug"}
    service = Service(redis, queue, [Api(redis.url, env) for _ in range(nodes)], Worker(redis.url, env))
    with ExitStack() as stack:
        for process in service.processes:
            stack.push(process)  # entering would start them one after another
        service.revive()
        yield service


@contextmanager
def without_errors(service):
    """Fails if a process logs an error meanwhile. What they did log goes in the report of a failed test."""
    offsets = [(process, len(process.output)) for process in (*service.apis, service.worker)]
    yield
    output = "".join(process.output[offset:] for process, offset in offsets)
    print(output[-10_000:])
    assert not [line for line in output.splitlines() if '"level": "error"' in line]
