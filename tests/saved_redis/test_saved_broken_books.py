"""The keys of a service whose books were broken while it ran the release with table rules 2.

broken-1.json.gz holds them, with bytes as Latin-1. Never change it. This is what was lost:

- The table lost Ann's leaving, and then gave Bob's leaving the same transfer id.
- Cat's wallet lost her buy-in of 900 ISK, and she went on to pay a tournament's fee of 250.
- The tournament lost Dan's entry.
- A bot's wallet was lost whole.

mended-1.json.gz holds the same service after release 0.2 had mended it. Never change that either.
"""

import json

import pytest

from tests.client import Client
from tests.processes import Api, croupier
from tests.saved_redis.loading import load, redis_at, write_keys

pytestmark = pytest.mark.slow


@pytest.fixture
def saved(redis_url, shared_redis):
    saved = load("broken-1")
    with shared_redis.client() as client:
        write_keys(saved, client)
    return saved


def test_the_ledger_offers_to_mend_them_and_says_what_it_did(saved, redis_url):
    found = croupier("ledger", "--redis-url", redis_url)
    assert found.returncode == 1
    assert "Broken transfers: 4. `croupier ledger --mend` repairs them." in found.stdout
    mended = croupier("ledger", "--redis-url", redis_url, "--mend")
    assert mended.returncode == 0
    for words in (
        "Repairs made: 4.",
        "(Bot) was lost, and is open again.",
        f"(Dan) gains 250 ISK and counts 1 seat less, to agree with tournament:{saved['tournament']}.",
        "It held too little, so it was granted 150 ISK.",
        "The books balance.",
    ):
        assert words in mended.stdout


def test_once_they_are_mended_everyone_gets_their_isk_home(saved, redis_url):
    mended = json.loads(croupier("ledger", "--redis-url", redis_url, "--mend", "--json").stdout)
    assert (mended["ok"], mended["unmended"]) == (True, [])
    repairs = {one["name"]: (one["change"], one["seats"], one["granted"]) for one in mended["repairs"]}
    assert repairs == {
        "Ann": (-410, 1, 0),
        "Cat": (-900, 1, 150),
        "Dan": (250, -1, 0),
        "Bot": (-1000, 1, 1000),
    }
    assert_everyone_gets_their_isk_home(saved, redis_url)


def test_books_that_an_earlier_release_mended_stay_mended(tmp_path):
    saved = load("mended-1")
    with redis_at(saved, tmp_path) as redis, redis.client() as client:
        write_keys(saved, client)
        assert_everyone_gets_their_isk_home(saved, redis.url)


def assert_everyone_gets_their_isk_home(saved, redis_url):
    with Api(redis_url) as api:
        people = {name: Client(api.url, token=token) for name, token in saved["tokens"].items()}
        people["Cat"].post(f"/v1/tournaments/{saved['tournament']}/commands", {"type": "withdraw"})
        for name in "Ann", "Cat":
            people[name].send(saved["table"], "leave")
        wallets = {name: person.get("/v1/me") for name, person in people.items()}
    assert {name: (me["balance"], me["tables"]) for name, me in wallets.items()} == {
        "Ann": (1010, []),
        "Bob": (990, []),
        "Cat": (1150, []),
        "Dan": (1000, []),
    }
    assert croupier("ledger", "--redis-url", redis_url).returncode == 0
    assert croupier("audit", "--redis-url", redis_url, "--jobs", 1).returncode == 0
