"""A node seldom collects cycles, so a socket that has closed must leave none behind."""

import asyncio
import gc
import json
import socket

import pytest
import uvicorn
from websockets.asyncio.client import connect

from services.api import app
from services.api.uvicorn import protocols
from services.api.uvicorn.connections import ClientConnection
from services.features.accounts import players
from services.features.tables.live.presence import Room
from services.features.tables.live.subscriber import Subscriber
from services.features.tables.live.table_watch import TableWatch
from tests.processes import PATIENCE_S


@pytest.fixture
def no_collector():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def alive():
    return sorted(
        type(one).__name__
        for one in gc.get_objects()
        if type(one)
        in (protocols.BoundedWebSocket, protocols.Http, ClientConnection, Subscriber, TableWatch, Room)
    )


@pytest.mark.parametrize("watcher", ["player", "spectator"])
@pytest.mark.parametrize("ending", ["closed", "cut off"])
async def test_a_closed_socket_is_freed_at_once(cluster, no_collector, watcher, ending):
    host, token = await players.register(cluster.context, "Ann")
    table = await cluster.table(host)
    config, state = (
        uvicorn.Config(app.create(cluster.node()), log_config=None, ws=protocols.BoundedWebSocket),
        uvicorn.server.ServerState(),
    )
    ours, theirs = socket.socketpair()
    await asyncio.get_running_loop().connect_accepted_socket(
        lambda: protocols.accept(None, config=config, server_state=state, app_state={}), ours
    )
    async with asyncio.timeout(PATIENCE_S):
        async with connect(f"ws://here/v1/tables/{table}/live", sock=theirs) as client:
            await client.send(json.dumps({"type": "hello", "token": token if watcher == "player" else None}))
            assert json.loads(await client.recv())["type"] == "update"
            assert alive() == ["BoundedWebSocket", "ClientConnection", "Room", "Subscriber", "TableWatch"]
            if ending == "cut off":
                client.transport.abort()
        while state.tasks or state.connections:  # noqa: ASYNC110 (uvicorn has no event for it)
            await asyncio.sleep(0.01)
    await asyncio.sleep(0.01)  # the loop lets go of cancelled timers on its next turn
    assert alive() == []
