"""The data folder of a `croupier serve` of release 0.2, which has since been moved. Never change it.

data-folder-1.tar.gz has Redis 8's files, the archive and the operator's token. Nothing in it expires. Ann and
Bob played one game, which was archived, and then the operator gave Bob 5 ISK.
"""

import tarfile

from tests.client import Client
from tests.processes import Serve, croupier
from tests.saved_redis.loading import HERE

TABLE = "d40ccd4010eb12d415f4a86a"
OPERATOR_TOKEN = "0f29e01604768b6bf911896a815255324079d6cc9c0b48cdb5f46fc05fff12e3"
JOURNAL = ["croupier/11fe1bad286e24ed", "1", "roUkCgtS2uW6Y8R2fqGgM6mqQC4LSIkuzbgbgix4qd8="]


def test_it_is_served_with_its_players_archive_journal_and_operator(tmp_path):
    with tarfile.open(HERE / "data-folder-1.tar.gz") as packed:
        packed.extractall(tmp_path, filter="data")
    with Serve(tmp_path / "cards") as serve:
        anyone = Client(serve.url)
        for name, balance in ("Ann", 10_010), ("Bob", 9_995):
            token = anyone.post("/v1/sessions", {"name": name, "password": "plum kettle harbour"})["token"]
            assert Client(serve.url, token=token).balance == balance
        assert anyone.get(f"/v1/tables/{TABLE}/verification", game=1)["ok"]
        assert anyone.call("GET", "/v1/journal/checkpoint").text.splitlines()[:3] == JOURNAL
        [act] = Client(serve.url, token=OPERATOR_TOKEN).items("/v1/operator/acts")
        assert (act["what"], act["player_name"]) == ("grant", "Bob")
        assert croupier("ledger", "--data-dir", serve.data_dir).returncode == 0
