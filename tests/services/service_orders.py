"""Sends `restore` to a table in a running service's Redis, since no route takes that command."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from engine.messages import SERVICE, Order
from engine.table.commands import Restore
from services.platform import orders
from tests.services.cluster import Cluster

BACKUP_AT = 1_700_000_000_000


def restore(redis_url, table):
    async def send():
        cluster = Cluster(redis_url)
        try:
            await orders.to_table(cluster.context, table, Order(SERVICE, Restore(BACKUP_AT)))
        finally:
            await cluster.close()

    with ThreadPoolExecutor(1) as thread:  # the caller's own thread may be running an event loop
        thread.submit(asyncio.run, send()).result()
