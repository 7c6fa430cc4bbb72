"""One run of the fault test."""

import random
import time
from collections import Counter

from tests.faults import deployment, mishaps
from tests.faults.audit import audit
from tests.faults.crowd import playing
from tests.faults.league import League
from tests.faults.onlookers import Onlookers
from tests.js_client.installed import install
from tests.processes import PATIENCE_S

_TURN_MS = 2000


def run(folder, archive, seed, seconds, *, cluster=False, durable=True, longest_mishap_s=5.0):
    """Goes through the mishaps in shuffled rounds for `seconds`, and through each of them at least once.

    The seed fixes their order, length and victims. What they interrupt is up to the machine.
    """
    rng, suffered = random.Random(seed), Counter()
    kinds = mishaps.ON_A_CLUSTER if cluster else mishaps.ON_ONE_REDIS
    javascript = install(folder / "javascript")
    with deployment.running(folder, archive, cluster=cluster, durable=durable) as service:
        with (
            Onlookers(service, folder) as onlookers,
            playing(service, seed, turn_ms=_TURN_MS, restless=True, javascript=javascript) as crowd,
        ):
            league = League(crowd.anyone, service.urls, _TURN_MS)
            if not durable:
                with service.store.client() as client:
                    client.save()  # so that a kill loses moves, and not the players who could tell
            league.start()
            until = time.monotonic() + seconds
            for mishap in _rounds(rng, kinds):
                if len(suffered) == len(kinds) and time.monotonic() > until:
                    break
                mishap(service, rng, longest_mishap_s * rng.uniform(0.2, 1) ** 2)
                suffered[mishap.__name__] += 1
                time.sleep(longest_mishap_s * rng.uniform(0, 0.3))
            league.going_home.set()
            service.wait_until_ready()
            crowd.wait_for_play()
        league.join(PATIENCE_S)
        findings = audit(service, crowd)
        league.audit(findings, service.store.url)
        onlookers.audit(findings)
    findings.counts.update(suffered)
    return findings


def _rounds(rng, kinds):
    while True:
        yield from rng.sample(kinds, len(kinds))
