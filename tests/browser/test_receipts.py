"""Holds the browser to the shared vectors for receipts."""

from tests.receipts import vectors
from tests.receipts.vectors import HASH, OTHER, SEQ, SERVICE, TABLE

JUDGE = """async ({ receipt, table, keys, stored }) => {
  const { context } = await import("/static/js/network/context.js");
  localStorage.clear();
  if (stored) localStorage.setItem(`croupier:key:${stored.kid}`, JSON.stringify(stored));
  window.fetch = async () => Response.json(keys);
  return context.keys.signedHead(receipt, table);
}"""


def test_the_browser_takes_just_the_valid_vectors_whatever_key_it_has_stored(visit):
    page, cases = visit("/rules/videtwolle").page, vectors.load()
    found = {one["name"]: page.evaluate(JUDGE, one) for one in cases}
    assert found == {one["name"]: one["head"] for one in cases}

    misnamed = vectors.Signer(OTHER.secret, kid=SERVICE.key["kid"])
    case = {"table": TABLE, "keys": {"keys": [SERVICE.key]}, "stored": misnamed.key}
    found = [page.evaluate(JUDGE, case | {"receipt": one.receipt()}) for one in (misnamed, SERVICE)]
    assert found == [None, {"seq": SEQ, "hash": HASH}]
