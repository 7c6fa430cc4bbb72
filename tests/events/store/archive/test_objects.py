import os

import pytest

from events.store.archive import objects
from events.store.archive.errors import ArchiveUnavailable
from events.store.archive.objects import ObjectStore
from tests.archives import KEYS
from tests.processes import free_port


async def test_an_object_is_read_back_and_is_not_replaced_unless_asked(archive):
    store = ObjectStore(archive.url)
    assert (await store.holds_anything(), await store.get("a/b/one")) == (False, None)
    assert await store.put("a/b/one", b"first") == b"first"
    assert await store.put("a/b/one", b"second") == b"first"
    assert await store.put("a/b/one", b"third", replace=True) == b"third"
    await store.put("a/c/two", b"other")
    assert (await store.holds_anything(), await store.names("a/b")) == (True, ["a/b/one"])
    assert archive.read("a/b/one") == b"third"


async def test_a_store_that_is_cut_off_is_unavailable_and_not_empty(archive):
    store = ObjectStore(archive.url)
    await store.put("one", b"first")
    with archive.cut_off():
        for attempt in (store.get("one"), store.put("two", b"second")):
            with pytest.raises(ArchiveUnavailable, match="can't use the archive at"):
                await attempt
    assert await store.get("one") == b"first"


async def test_a_file_and_each_folder_above_it_are_synced_to_disk(folder, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    await ObjectStore(folder.url).put("a/b/one", b"first")
    assert synced == [(folder.path / part).stat().st_ino for part in ("a/b/one", "a/b", "a", "")]


@pytest.mark.slow
async def test_a_server_that_hangs_is_given_up_on(bucket, s3_server, monkeypatch):
    monkeypatch.setattr(objects, "_TIMEOUT_S", 0.2)
    s3_server.freeze()
    try:
        with pytest.raises(ArchiveUnavailable, match="didn't answer in time"):
            await ObjectStore(bucket.url).get("one")
    finally:
        s3_server.thaw()


@pytest.mark.slow
async def test_a_wrong_key_is_an_error_that_does_not_show_it(bucket, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
    with pytest.raises(ArchiveUnavailable) as caught:
        await ObjectStore(bucket.url).get("one")
    assert not any(key in str(caught.value) for key in ("mistyped", KEYS["AWS_SECRET_ACCESS_KEY"]))


@pytest.mark.parametrize(
    "endpoint", ["127.0.0.1:{}", "http://user:hunter2@127.0.0.1:{}", "http://127.0.0.1:{} "]
)
async def test_a_malformed_endpoint_is_an_error_that_does_not_show_it(endpoint, monkeypatch):
    for name, value in (KEYS | {"AWS_ENDPOINT_URL": endpoint.format(free_port())}).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(ArchiveUnavailable, match=r"AWS_ENDPOINT_URL must be http://HOST[^@]*$"):
        await ObjectStore("s3://cards").get("one")
