"""Checkpoints, tiles and proofs, as Sigstore's client and the C2SP specs read them."""

from base64 import b64decode
from hashlib import sha256
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from sigstore._internal.merkle import verify_merkle_inclusion
from sigstore._internal.rekor.checkpoint import verify_checkpoint
from sigstore.errors import VerificationError

from engine.journal import tree
from events.log import checkpoint
from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from services.features.journal import intake
from services.features.registry import FEATURES
from services.platform.commit.journal import JOURNAL
from services.platform.rebuild import rebuild
from tests.services.features.journal.outcomes import entered, grow, made_up, merkle_root, note


def sigstore_verifies(proof, verifier_key, leaf):
    """Raises unless Sigstore's client accepts the signed checkpoint, and the path from the leaf to it."""
    lines, note = proof.split("\n\n", 1)
    heading, index, *path = lines.split("\n")
    name, key_id, typed_key = verifier_key.split("+", 2)
    assert (heading, note.split("\n")[0]) == ("c2sp.org/tlog-proof@v1", name)
    assert sha256(name.encode() + b"\n" + b64decode(typed_key)).hexdigest()[:8] == key_id
    key = Ed25519PublicKey.from_public_bytes(b64decode(typed_key).removeprefix(b"\1"))
    inclusion = SimpleNamespace(
        log_index=int(index.removeprefix("index ")),
        tree_size=int(note.split("\n")[1]),
        root_hash=b64decode(note.split("\n")[2]),
        hashes=list(map(b64decode, path)),
        checkpoint=SimpleNamespace(envelope=note),
    )
    log_id = SimpleNamespace(key_id=bytes.fromhex(key_id))
    entry = SimpleNamespace(inclusion_proof=inclusion, canonicalized_body=leaf.encode(), log_id=log_id)
    keyring = SimpleNamespace(verify=lambda key_id, signature, data: key.verify(signature, data))
    verify_merkle_inclusion(SimpleNamespace(_inner=entry))
    verify_checkpoint(keyring, SimpleNamespace(_inner=entry))


async def proofs(http, hashes, **query):
    return (await http.get("/v1/journal/proofs", params={"hashes": ",".join(hashes), **query})).json()


async def test_sigstore_accepts_our_checkpoints_and_proofs_as_the_journal_grows(cluster, http, folder):
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    hashes, earlier = [], 0
    for size in 1, 2, 7, 255, 256, 257, 1024, 1300:
        hashes += await grow(cluster, range(earlier, size))
        await cluster.archive()
        key, asked = (await http.get("/v1/journal/key")).text.strip(), {*hashes[::50], *hashes[-3:]}
        reply = await proofs(http, asked, since=earlier)
        assert reply["checkpoint"] == (await http.get("/v1/journal/checkpoint")).text
        assert checkpoint.parse(reply["checkpoint"])[1:] == (size, merkle_root(hashes))
        for hash in asked:
            sigstore_verifies(reply["proofs"][hash], key, hash)
        ranges = tree.consistency_path(earlier, size)
        assert list(map(b64decode, reply["consistency"])) == [
            merkle_root(hashes[one.start : one.stop]) for one in ranges
        ]
        earlier = size
    assert (await cluster.context.reader.first_in_redis(JOURNAL)).seq > 1000
    with pytest.raises(VerificationError):
        sigstore_verifies(reply["proofs"][hashes[0]], key, hashes[1])


async def test_a_game_has_a_proof_once_it_is_in_the_journal_even_if_its_table_is_unlisted(cluster, http):
    await cluster.journal()
    table = await cluster.race(await cluster.player("Ann"), await cluster.player("Bob"), listed=False)
    refusals = [
        await http.get(f"/v1/tables/{id}/proof?game={game}")
        for id, game in ((table, 1), (table, 2), ("ab", 1))
    ]
    assert [(one.status_code, one.json()["detail"][:24]) for one in refusals] == [
        (404, "Game 1 isn't in the jour"),
        (404, "This table has no settle"),
        (404, "There is no such table."),
    ]
    await intake.empty_outboxes(cluster.worker())  # and no consumer has read the new entry yet
    [entry], key = await entered(cluster), (await http.get("/v1/journal/key")).text.strip()
    sigstore_verifies((await http.get(f"/v1/tables/{table}/proof?game=1")).text, key, entry.hash)


async def test_a_new_service_signs_an_empty_journal(http):
    reply = await http.get("/v1/journal/checkpoint")
    assert reply.headers["content-type"] == "text/plain; charset=utf-8"
    assert checkpoint.parse(reply.text)[1:] == (0, sha256().digest())
    assert checkpoint.is_signed(reply.text, checkpoint.read_keys((await http.get("/v1/journal/key")).text))
    assert (await proofs(http, ["0" * 64]))["proofs"] == {}


async def test_after_a_rotation_the_new_key_comes_first_and_the_old_one_stays(cluster, http):
    before = (await http.get("/v1/journal/checkpoint")).text
    await cluster.context.keyring.rotate()
    new, old = map(checkpoint.read_keys, (await http.get("/v1/journal/key")).text.splitlines())
    after = (await http.get("/v1/journal/checkpoint")).text
    assert [checkpoint.is_signed(note, key) for note in (before, after) for key in (new, old)] == [
        False,
        True,
        True,
        False,
    ]


async def test_tiles_and_bundles_are_served_at_one_path_each_and_only_within_the_journal(cluster, http):
    hashes = await grow(cluster, range(600))

    async def tile(path):
        reply = await http.get(f"/v1/journal/tile/{path}")
        return reply.content if reply.status_code == 200 else reply.status_code

    assert await tile("0/001") == b"".join(merkle_root([hash]) for hash in hashes[256:512])
    assert await tile("0/000.p/2") == merkle_root(hashes[:1]) + merkle_root(hashes[1:2])
    assert await tile("0/002.p/88") == b"".join(merkle_root([hash]) for hash in hashes[512:])
    assert await tile("1/000.p/2") == merkle_root(hashes[:256]) + merkle_root(hashes[256:512])
    assert await tile("entries/002.p/88") == b"".join(b"\0\x40" + hash.encode() for hash in hashes[512:])
    beyond = "0/002", "0/002.p/89", "1/000.p/3", "2/000.p/1", "63/000", "entries/x001/000", "64/000"
    misspelt = "0/1", "00/001", "0/x000/001", "0/001.p/256", "0/001.p/0", "0/001.p/01", "0/001/", "0/xxx", ""
    assert {await tile(path) for path in beyond + misspelt} == {404}


def test_a_tiles_number_is_spelt_as_in_the_spec():
    assert [checkpoint.tile_path(*one) for one in ((1234067, 0), (5, 17))] == ["x001/x234/067", "005.p/17"]


async def test_rebuild_restores_the_tiles_and_the_positions(cluster, http, shared_redis):
    await cluster.journal()
    await note(cluster, map(made_up, range(600)))
    await cluster.journal()
    with shared_redis.client() as redis:
        assert redis.delete(JOURNAL.shard.index("tiles"), JOURNAL.shard.key("positions").text) == 2
    assert (await http.get("/v1/journal/proofs", params={"hashes": made_up(3).hash})).status_code == 503
    assert (await rebuild(cluster.node().database, FEATURES)).failures == {}
    [(hash, proof)] = (await proofs(http, [made_up(3).hash]))["proofs"].items()
    sigstore_verifies(proof, (await http.get("/v1/journal/key")).text.strip(), hash)
