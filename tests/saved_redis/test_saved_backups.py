"""Two backups of the club in club-1.json.gz. Its signing key was rotated between them. Never change them."""

from pathlib import Path

from tests.client import Client
from tests.processes import Api, Worker, croupier, eventually
from tests.saved_redis.loading import holds, load, redis_at
from tests.saved_redis.test_saved_club import RATED_AFRESH, lasting_answers, leaders, play_on, sign_in

BACKUPS = Path(__file__).with_name("backups-1")


def test_the_restored_club_gives_the_same_answers_and_its_tournament_goes_on(tmp_path, folder):
    saved = load("club-1")
    with redis_at(saved, tmp_path) as redis:
        assert croupier("restore", BACKUPS, "--redis-url", redis.url, env=folder.env).returncode == 0
        with Api(redis.url) as api:
            anyone = Client(api.url)
            for answer in lasting_answers(saved):
                if answer["path"] != "/v1/me/seek":  # a seek lasts only while its player waits
                    reply = Client(api.url, token=answer["token"]).call("GET", answer["path"]).json()
                    # An open tournament has gained the record of the restore.
                    assert holds(reply, answer["reply"], but=("now", "seq", "hash")), answer["path"]
            rotated, _ = anyone.get("/.well-known/jwks.json")["keys"]
            assert rotated["kid"] == "_1Xj_9BHpsVqOMeijrBVlKJ_fANDhX4984Z1IEluVSI"
            export = anyone.call("GET", f"/v1/tournaments/{saved['running']}/export")
            assert '"transfers_dated"' in export.text
            with Worker(redis.url):
                eventually(lambda: leaders(anyone) == RATED_AFRESH, "the games to be rated afresh")
                play_on(anyone, saved)
            sign_in(anyone, **saved["account"])
        assert [croupier(check, "--redis-url", redis.url).returncode for check in ("ledger", "audit")] == [
            0,
            0,
        ]
