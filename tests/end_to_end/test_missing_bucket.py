"""A bucket that isn't there is named to the operator, and is never taken for damage."""

from secrets import token_hex

from tests.client import Client, seated
from tests.end_to_end.play import GAME
from tests.end_to_end.test_archive import archive_now, play
from tests.processes import Api, Worker, croupier


def test_every_command_names_a_missing_bucket_and_clients_are_told_nothing_of_it(bucket, redis_url):
    url = f"s3://{token_hex(8)}/live"
    env = bucket.credentials | {"CROUPIER_ARCHIVE_URL": url}
    cause = f"can't use the archive at {url}: the bucket doesn't exist;"
    cause += " create it, or correct CROUPIER_ARCHIVE_URL"

    def run(command):
        done = croupier(command, "--redis-url", redis_url, env=env)
        return done.returncode, done.stderr

    assert run("archive") == (2, f"croupier: {cause}\n")  # even with nothing to move
    with Api(redis_url, env) as api, Worker(redis_url):
        players = [Client(api.url).register() for _ in range(2)]
        table = seated(GAME, *players, pause_ms=0)
        play(1, table, players)
        archive_now(redis_url, env=bucket.env)
        problem = players[0].request("GET", f"/v1/tables/{table}/events").json()
        assert (problem["code"], problem["detail"]) == (
            "archive_unavailable",
            "That is in the archive, which can't be reached. Try again.",
        )
        assert cause in api.output
    for command in ("ledger", "audit", "rebuild", "archive"):
        assert run(command) == (2, f"croupier: {cause}\n"), command
