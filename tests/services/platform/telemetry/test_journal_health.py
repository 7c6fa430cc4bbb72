"""The health route and the metrics show how far the journal and its consumers are behind."""

import asyncio

from prometheus_client.parser import text_string_to_metric_families

from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from services.features.journal.feature import fill
from services.features.registry import FEATURES
from services.platform.rebuild import rebuild
from tests.services.features.journal.outcomes import grow
from tests.services.in_process import Routes


async def health(routes):
    """The route's `journal`, its consumer `ratings`, and the metrics of both."""
    journal = (await routes.get("/v1/operator/health"))["journal"]
    [ratings] = [one for one in journal["consumers"] if one["name"] == "ratings"]
    metrics = {
        sample.name.removeprefix("croupier_"): sample.value
        for family in text_string_to_metric_families(await routes.get("/metrics"))
        for sample in family.samples
        if sample.labels in ({}, {"consumer": "ratings"})
    }
    return journal, ratings, metrics


async def test_lag_shows_first_in_the_journal_then_in_a_consumer_and_then_nowhere(cluster):
    ann, routes = await cluster.player("Ann"), Routes(cluster)
    await cluster.journal()
    for amount in 1, 2:
        await routes.post(f"/v1/players/{ann.id}/adjustments", {"amount": amount, "reason": "Owed"})
    await asyncio.sleep(0.05)
    journal, ratings, metrics = await health(routes)
    assert (journal["size"], journal["backlog"], metrics["journal_backlog"], ratings["backlog"]) == (
        0,
        2,
        2,
        0,
    )
    assert min(journal["lag_ms"], metrics["journal_lag_seconds"] * 1000) >= 40

    await fill(cluster.worker())
    await asyncio.sleep(0.05)
    journal, ratings, metrics = await health(routes)
    assert (journal["size"], journal["backlog"], journal["lag_ms"]) == (2, 0, 0)
    assert (metrics["journal_entries"], ratings["backlog"], metrics["consumer_backlog"]) == (2, 2, 2)
    assert min(ratings["lag_ms"], metrics["consumer_lag_seconds"] * 1000) >= 40

    await cluster.journal()
    journal, ratings, metrics = await health(routes)
    assert (ratings["backlog"], ratings["lag_ms"], ratings["set_aside"]) == (0, 0, 0)
    assert (metrics["journal_lag_seconds"], metrics["consumer_lag_seconds"]) == (0, 0)


async def test_entries_in_a_lost_segment_are_set_aside_by_a_replay_until_a_rebuild_finds_them(
    cluster, folder
):
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    ann, routes = await cluster.player("Ann"), Routes(cluster)
    await grow(cluster, range(600))
    await cluster.archive()
    name = folder.names("journal/")[0]
    sound = folder.read(name)
    folder.write(name, sound[:-1])
    await routes.post("/v1/operator/annulments", {"player": ann.id, "reason": "Cheated"})
    await cluster.journal()

    _, ratings, metrics = await health(routes)
    [aside] = ratings["latest_set_aside"]
    assert (aside["position"], name in aside["reason"], ratings["backlog"]) == (0, True, 0)
    assert aside["count"] == ratings["set_aside"] == metrics["consumer_set_aside"] > 0

    folder.write(name, sound)
    await rebuild(cluster.context.database, FEATURES)
    _, ratings, metrics = await health(routes)
    assert (ratings["set_aside"], ratings["latest_set_aside"], metrics["consumer_set_aside"]) == (0, [], 0)
