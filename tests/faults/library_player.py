"""A player whose retries, resuming, entropy and receipts are all left to `croupier-client`."""

import asyncio
from contextlib import suppress

from croupier_client import AsyncClient, Refused

from tests.faults.player import Answer, Player
from tests.processes import PATIENCE_S

_LOOK_EVERY_S = 0.05


class LibraryPlayer(Player):
    def run(self):
        try:
            asyncio.run(self._play())
        except Exception as error:
            self.failure = error

    async def _play(self):
        async with (
            AsyncClient(self._urls, self.client.token, timeout_s=2, patience_s=PATIENCE_S) as client,
            client.table(self.table, self._note) as table,
        ):
            while not self.done.is_set():
                self._view, self.retries, self.receipts = table.view, client.retries, table.receipts
                if command := self._choose():
                    command |= {"id": next(self._ids)}
                    try:
                        accepted = await table.send(command)
                        self.answers.append(Answer(command, accepted["seq"], accepted["hash"]))
                        continue
                    except Refused as refusal:
                        self.answers.append(Answer(command, code=refusal.code))
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LOOK_EVERY_S):
                        await table.wait_for(lambda view: view is not self._view)

    def _note(self, frame):
        self.seen += [(record["seq"], record["hash"]) for record in frame.get("records", ())]
