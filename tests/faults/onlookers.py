"""Those who watch the journal through the fault test: a follower that is killed often, and monitors."""

import json
import threading
from contextlib import suppress

import httpx

from events.log import checkpoint
from tests.client import OPERATOR_TOKEN
from tests.processes import CROUPIER, Process, croupier, eventually
from tests.services.features.journal.outcomes import merkle_root

_LOOKS_PER_KILL = 12
_LOOK_EVERY_S = 0.2


class Onlookers(threading.Thread):
    def __init__(self, site, folder):
        super().__init__(daemon=True)
        self._site, self._state = site, folder / "monitor.json"
        self._stopping = threading.Event()
        self._followed, self._notes, self._followers = [], set(), 0

    def __enter__(self):
        self._first_run = self._monitor()
        self.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self.join()

    def run(self):
        with httpx.Client(timeout=0.5, trust_env=False) as http:
            while not self._stopping.is_set():
                with self._follower() as follower:
                    for look in range(_LOOKS_PER_KILL):
                        self._stopping.wait(_LOOK_EVERY_S)
                        with suppress(httpx.HTTPError):
                            url = f"{self._site.urls[look % 2]}/v1/journal/checkpoint"
                            self._notes.add(http.get(url).raise_for_status().text)
                    follower.kill()
                    self._followed += _items(follower)

    def audit(self, found):
        """Call it once play is over, and the onlookers have stopped."""
        api, site = self._site.apis[0], self._site
        headers = {"Authorization": f"Bearer {OPERATOR_TOKEN}"}

        def caught_up():
            journal = httpx.get(f"{api.url}/v1/operator/health", headers=headers, trust_env=False).json()[
                "journal"
            ]
            return journal and not journal["backlog"] and journal

        size = eventually(caught_up, "the outboxes to empty")["size"]
        with self._follower() as follower:
            follower.wait_until(lambda: len(self._followed) + len(_items(follower)) >= size)
            items = (self._followed + _items(follower))[:size]
        if [item["position"] for item in items] != list(range(size)):
            found.faults.append(f"the follower got positions {[item['position'] for item in items]}")
        hashes = [item["hash"] for item in items]
        for _, size, root in map(checkpoint.parse, self._notes):
            if root != merkle_root(hashes[:size]):
                found.faults.append(f"the checkpoint of size {size} isn't of the entries that were followed")
        audited = croupier("audit", "--redis-url", site.store.url, "--jobs", 1, env=site.archive.env)
        for done in self._first_run, self._monitor(), audited:
            if done.returncode:
                found.faults.append(f"{done.args} said: {done.stdout}{done.stderr}")
        if missed := [hash for hash in found.settled if hashes.count(hash) != 1]:
            found.faults.append(f"these settled games aren't in the journal exactly once: {missed}")
        found.counts.update(checkpoints=len(self._notes), followers_killed=self._followers - 1)

    def _follower(self):
        self._followers += 1
        after, url = (
            self._followed[-1]["position"] if self._followed else -1,
            self._site.urls[self._followers % 2],
        )
        return Process(
            [*CROUPIER, "follow", "--after", after, "--url", url], {"CROUPIER_TOKEN": OPERATOR_TOKEN}
        )

    def _monitor(self):
        return croupier("monitor", "--state", self._state, "--url", self._site.apis[0].url)


def _items(follower):
    return [
        json.loads(line) for line in follower.output.splitlines(keepends=True) if line[0] + line[-1] == "{\n"
    ]
