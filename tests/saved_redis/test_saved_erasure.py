"""An account from a release can be erased. Its name remains only in the records that were stored."""

from tests.client import WITH_OPERATOR, Client
from tests.processes import Api, Worker, croupier, eventually
from tests.saved_redis.loading import load, redis_with
from tests.traces import Traces

STAYING = "dcca2e2a27a80935"


def paths_about(viewer, saved, players, tables):
    cups = [answer["path"] for answer in saved["answers"] if answer["path"].startswith("/v1/tournaments")]
    return [
        *cups,
        *(f"/v1/tables/{id}{part}" for id in tables for part in ("", "/story", "/games", "/chat")),
        *(f"/v1/players/{id}/{part}" for id in players for part in ("profile", "games", "games?format=csv")),
        *(f"/v1/me/{part}" for part in ("tables", "tournaments", "statement", "notices", "export")),
        *("/v1/tables", "/v1/tables?status=closed", "/v1/players", "/v1/challenges", "/v1/journal"),
        "/v1/leaderboard?game=videtwolle",
        *(
            f"/v1/tables/{game['table']}/verification?game=1"
            for game in viewer.get(f"/v1/players/{players[0]}/games", limit=1)["items"]
        ),
    ]


def test_the_names_remain_only_in_stored_records_and_their_exports(tmp_path, folder):
    saved = load("club-1")
    with redis_with(saved, tmp_path, folder) as redis, redis.client() as client:
        with Api(redis.url, folder.env | WITH_OPERATOR) as api, Worker(redis.url, folder.env):
            leaving = {id: Client(api.url, token=token) for id, token in saved["tokens"].items()}
            viewer = leaving.pop(STAYING)
            data = [one.get("/v1/me/export") for one in leaving.values()]
            names = {name for one in data for name in (one["player"]["name"], *one["former_names"])}
            assert names == {"Zoë", "Bob", "Þór", "Dan", "Robot"}
            tables = {game["table"] for one in data for game in one["games"]}
            tables |= {key.decode().rpartition(":")[2] for key in client.keys("*:log:table:*")}
            traces = Traces(*names)

            [old] = [one for one in viewer.get("/v1/challenges")["items"] if one["status"] == "open"]
            tables.add(viewer.post(f"/v1/challenges/{old['id']}/accept", {})["table"])
            assert not traces.are_in(str(viewer.records(old["id"])).encode())

            for one in leaving.values():
                one.delete("/v1/me")
            operator = Client(api.url, token=WITH_OPERATOR["CROUPIER_OPERATOR_TOKEN"])
            eventually(
                lambda: not any(operator.get(f"/v1/players/{id}")["tables"] for id in leaving),
                "their seats to go",
            )
            paths = paths_about(viewer, saved, list(leaving), tables)
            assert [path for path in paths if traces.are_in(viewer.call("GET", path).content)] == []
            assert [key for key in traces.in_redis(client) if "}:log:" not in key] == []

            log = viewer.call("GET", f"/v1/tables/{data[0]['games'][0]['table']}/export").content
            header, records = log.split(b"\n", 1)
            assert (traces.are_in(header), traces.are_in(records)) == (False, True)
            (tmp_path / "table.jsonl").write_bytes(log)
            assert croupier("verify", tmp_path / "table.jsonl").returncode == 0
        assert croupier("ledger", "--redis-url", redis.url, env=folder.env).returncode == 0
