import os

import pytest

from events.store.archive import objects
from events.store.archive.errors import ArchiveUnavailable
from events.store.archive.objects import ObjectStore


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
