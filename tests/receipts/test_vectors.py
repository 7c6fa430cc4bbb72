"""Holds `verify` and the Python client to the shared vectors. The browser has its own test."""

import json

import httpx
import pytest
from croupier_client.errors import CroupierError
from croupier_client.evidence import Keys, Receipts

from events.log import receipt
from events.log.export_format import FORMAT, Header
from events.log.record import GENESIS, Head
from services.audit.verify.receipts import Receipts as VerifiedReceipts
from tests.receipts import vectors
from tests.receipts.vectors import CLAIMS, HASH, OTHER, SEQ, SERVICE, TABLE

pytestmark = pytest.mark.anyio

VECTORS = vectors.load()
EXPECTED = {one["name"]: one["head"] and (one["head"]["seq"], one["head"]["hash"]) for one in VECTORS}


class Service:
    """Stands in for the client's transport."""

    def __init__(self, keys, receipt=None):
        self._replies = {"jwks.json": keys, "receipt": {"receipt": receipt}}

    async def request(self, method, path, query=None):
        return httpx.Response(200, json=self._replies[path.rpartition("/")[2]])


def test_the_file_is_up_to_date():
    assert vectors.FILE.read_text("ascii") == vectors.text()
    assert len(EXPECTED) == len(VECTORS)


def test_verify_takes_just_the_valid_vectors():
    def taken(vector):
        receipts = VerifiedReceipts(receipt.read_keys(json.dumps(vector["keys"]).encode()), [])
        claims = receipts.claims_of(
            Header(FORMAT, 1, vector["table"], GENESIS, receipts=(vector["receipt"],))
        )
        assert len(claims.heads) + len(receipts.set_aside) == 1
        return next(((head.seq, head.hash) for head in claims.heads), None)

    assert {one["name"]: taken(one) for one in VECTORS} == EXPECTED


async def test_the_python_client_takes_just_the_valid_vectors():
    async def taken(vector):
        try:
            return await Keys(Service(vector["keys"]), None).read(vector["receipt"], vector["table"])
        except CroupierError:
            return None

    assert {one["name"]: await taken(one) for one in VECTORS} == EXPECTED


async def test_the_python_client_saves_the_keys_that_its_receipts_need(tmp_path):
    for signer in SERVICE, OTHER:  # the service drops its first key
        await Keys(Service({"keys": [signer.key]}), tmp_path).read(signer.receipt(), TABLE)
    saved = receipt.read_keys((tmp_path / "jwks.json").read_bytes())
    assert [receipt.read(one.receipt(), TABLE, saved) for one in (SERVICE, OTHER)] == [Head(SEQ, HASH)] * 2


async def test_a_line_that_was_cut_short_spoils_none_of_the_python_clients_other_receipts(tmp_path):
    first, second = SERVICE.receipt(), SERVICE.receipt(claims=CLAIMS | {"seq": 99})
    service = Service({"keys": [SERVICE.key]}, first)
    (tmp_path / "receipts").mkdir()
    (tmp_path / f"receipts/{TABLE}.txt").write_text(f"{first}\n{second[:150]}")

    def opened():
        return Receipts(service, Keys(service, tmp_path), TABLE, tmp_path)

    await opened().check_saved()
    await opened().keep({"seq": 99, "hash": HASH}, second)
    assert opened().kept == [first, second]
