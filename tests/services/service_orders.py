"""Sends one of the service's own commands to a running service's Redis, since no route takes them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from engine.messages import SERVICE, Order
from engine.table.commands import Restore
from events.redis.keys import Stream
from services.actions import orders
from tests.services.cluster import Cluster

BACKUP_AT = 1_700_000_000_000


def send_as_service(redis_url, stream_name, command):
    async def send():
        cluster, stream = Cluster(redis_url), Stream.named(stream_name)
        try:
            committer = cluster.context.committer(stream)
            await orders.submit(cluster.context, committer, stream.id, Order(SERVICE, command))
        finally:
            await cluster.close()

    with ThreadPoolExecutor(1) as thread:  # the caller's own thread may be running an event loop
        thread.submit(asyncio.run, send()).result()


def restore(redis_url, table):
    send_as_service(redis_url, f"table:{table}", Restore(BACKUP_AT))
