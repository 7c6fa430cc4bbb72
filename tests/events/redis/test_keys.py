from redis.crc import key_slot

from events.redis.keys import SHARDS, Stream


def test_each_shard_falls_in_its_own_sixteenth_of_the_cluster_slots():
    assert [key_slot(shard.heartbeat.encode()) // 1024 for shard in SHARDS] == list(range(16))


def test_all_that_an_append_touches_is_in_one_slot_whatever_the_names():
    stream = Stream.named("table:{odd}:name")
    shard = stream.shard
    keys = stream.key, stream.idempotency_keys, shard.due("clock"), shard.index("{x}"), shard.fence
    assert {key_slot(key.encode()) for key in keys} == {key_slot(shard.heartbeat.encode())}
    assert (stream.type, stream.id) == ("table", "{odd}:name")


def test_streams_spread_over_every_shard():
    assert {Stream.named(f"table:{number:024x}").shard for number in range(200)} == set(SHARDS)
