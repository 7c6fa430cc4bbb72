"""TCP relays that stand between a browser and the service."""

import asyncio
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    """Forwards TCP to a service, and can go silent as a phone's network does.

    A connection that has been silenced stays open, but never carries data again.
    """

    def __init__(self, service_url):
        self.is_silent = False
        self._port = urlsplit(service_url).port
        self._silences = 0
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever)

    def __enter__(self):
        self._thread.start()
        self._server = self._run(asyncio.start_server(self._serve, "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    def __exit__(self, *_):
        self._run(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cut(self):
        """Silences the connections that are open. New ones work."""
        self._silences += 1

    def go_silent(self):
        """Silences the open connections, and also new ones until `is_silent` is cleared."""
        self.is_silent = True
        self.cut()

    def reset(self):
        """Closes every connection, dead or alive, and ends any silence."""
        self.is_silent = False
        self._run(self._close_connections())

    def _edit(self, data):
        return data

    def _run(self, step):
        return asyncio.run_coroutine_threadsafe(step, self._loop).result()

    async def _stop(self):
        self._server.close()
        await self._close_connections()

    async def _close_connections(self):
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _serve(self, from_client, to_client):
        born = None if self.is_silent else self._silences
        try:
            from_service, to_service = await asyncio.open_connection("127.0.0.1", self._port)
        except (OSError, asyncio.CancelledError):  # the service is restarting, or the relay is stopping
            to_client.close()
            return

        async def carry(reader, writer):
            with suppress(ConnectionError):
                while data := await reader.read(65536):
                    if born == self._silences:
                        writer.write(self._edit(data))
            if born == self._silences:
                writer.close()

        try:
            with suppress(asyncio.CancelledError):
                await asyncio.gather(carry(from_client, to_service), carry(from_service, to_client))
        finally:
            to_client.close()
            to_service.close()


class CachingRelay(Relay):
    """Lets a browser keep the client's files. Otherwise it checks each of about 100 on every page load."""

    def _edit(self, data):
        return data.replace(b"\r\ncache-control: no-cache\r\n", b"\r\ncache-control: max-age=86400\r\n")
