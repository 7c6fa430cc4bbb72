from contextlib import ExitStack

import pytest

from tests.client import OPERATOR_TOKEN, STUDIO, Client
from tests.end_to_end.service import Service, without_errors
from tests.processes import Api, Redis, Worker, free_port
from tests.services.cluster import Cluster


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """Two nodes and a worker, with an operator. Tests share them, so none may stop one."""
    redis = Redis(tmp_path_factory.mktemp("operation"), durable=False)
    env = {
        "CROUPIER_OPERATOR_TOKEN": OPERATOR_TOKEN,
        "CROUPIER_TRUSTED_PROXIES": "127.0.0.1",
        "CROUPIER_ALLOWED_ORIGINS": STUDIO,
    }
    worker = Worker(redis.url, env | {"CROUPIER_METRICS_PORT": free_port()})
    service = Service(redis, redis, [Api(redis.url, env), Api(redis.url, env)], worker)
    with ExitStack() as stack:
        for process in (redis, *service.apis, service.worker):
            stack.push(process)
        service.revive()
        yield service


@pytest.fixture
def anyone(service):
    with without_errors(service):
        yield Client(service.api.url)


@pytest.fixture
def operator(anyone):
    return Client(anyone.url, token=OPERATOR_TOKEN)


@pytest.fixture
def other_node(service):
    return service.apis[1].url


@pytest.fixture
async def cluster(redis_url):
    cluster = Cluster(redis_url)
    await cluster.migrate()
    yield cluster
    await cluster.close()


@pytest.fixture
def redis(shared_redis, redis_url):
    with shared_redis.client() as client:
        yield client
