"""A club that admits by invitation, as release 0.2 stored it. Never change its files.

club-2.json.gz has its keys with their times to live, its segments, what it answered, and the codes and files
that its members kept. backups-2 has a backup of the same moment. Most tests run on both.

The club was once restored from a backup, and its signing key was rotated. Its journal has a full tile, and
its workers stopped before the last adjustment, to Eve's wallet, could enter it.

| player | state |
|---|---|
| Ann | has a password and a second session, which a browser keeps. She has a paused game with Cat |
| Bob | is now Þór, and a moderator. He is in a running tournament with Dan and Kim |
| Cat | has muted Jon |
| Dan, Kim | have OpenID logins |
| Eve | has challenged Jon |
| Fay | erased her account |
| Gus, Hal | are banned: Gus for good, and Hal for three days |
| Ivy | is silenced, and had her name taken away |
| Jon | came by Ann's invitation, and has a link that resets his password |
| Lee | was a guest who set a password, and was later banned, unbanned and had his logins revoked |
| Ghost | was a guest, and expired |

The tests share a service, so each changes only what no other looks at.
"""

import gzip
import json
from contextlib import ExitStack
from time import monotonic

import croupier_client
import pytest

from services.features.accounts.openid.provider import Discovery, Provider, Published
from tests.archives import Folder
from tests.client import OPERATOR_TOKEN, WITH_OPERATOR, Client, refused
from tests.processes import Api, Worker, croupier, eventually
from tests.saved_redis.loading import HERE, holds, load, redis_at, redis_with
from tests.saved_redis.test_saved_club import play_on
from tests.services.cluster import Cluster
from tests.services.features.accounts.openid.mock_provider import MockProvider, Node

SAVED = load("club-2")
IDS = {name: player["id"] for name, player in SAVED["players"].items()}
SLOW_TABLE = f"/v1/tables/{SAVED['tables']['slow']}"
JOURNAL_SIZE = 262
YEAR_S = 365 * 24 * 60 * 60


class Club:
    """The saved club, served again. `club["Ann"]` is a client with Ann's saved token."""

    def __init__(self, stack, redis, archive, is_restored=False):
        self.redis, self.archive, self.is_restored = redis, archive, is_restored
        settings = archive.env | WITH_OPERATOR | {"CROUPIER_REGISTRATION": "invited"}
        self.url = stack.enter_context(Api(redis.url, settings)).url
        self.stranger, self.operator = Client(self.url), Client(self.url, token=OPERATOR_TOKEN)

    def __getitem__(self, name):
        return self.operator if name == "operator" else Client(self.url, **SAVED["players"][name])

    def run(self, *command):
        return croupier(*command, "--redis-url", self.redis.url, env=self.archive.env)

    def join(self, name, invitation, key=None):
        body = {"name": name, "invitation": SAVED["invitations"][invitation]}
        return self.stranger.post("/v1/players", body, key)


@pytest.fixture(scope="module", params=["keys", "backup"])
def club(request, tmp_path_factory):
    """`first_replies` has what the club answered before a worker or any test had changed it."""
    home = tmp_path_factory.mktemp("club")
    archive = Folder(home / "archive")
    with ExitStack() as stack:
        if request.param == "keys":
            redis = stack.enter_context(redis_with(SAVED, home, archive))
        else:
            redis = stack.enter_context(redis_at(SAVED, home))
            restore(home / "backups", redis, archive)
        club = Club(stack, redis, archive, is_restored=request.param == "backup")
        club.first_replies = [club[one["player"]].call("GET", one["path"]).json() for one in SAVED["answers"]]
        stack.enter_context(Worker(redis.url, archive.env))
        yield club


def restore(folder, redis, archive):
    folder.mkdir()
    for packed in (HERE / "backups-2").iterdir():
        (folder / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    result = croupier("restore", folder, "--redis-url", redis.url, env=archive.env)
    assert result.returncode == 0, result.stderr


def kept(name, folder):
    """Writes a file that a member kept, from when the journal had 6 or 7 entries, and its earlier key."""
    (folder / name).write_text(SAVED["kept"][name], "utf-8")
    return folder / name


def test_it_gives_the_same_answers(club):
    changed = [
        answer["path"]
        for answer, reply in zip(SAVED["answers"], club.first_replies, strict=True)
        if not holds(reply, answer["reply"])
    ]
    # A restore voids Ann's game with Cat, which then shows in their histories.
    voided = [f"/v1/players/{IDS['Cat']}/statement", f"/v1/players/{IDS['Ann']}/games", SLOW_TABLE]
    assert changed == (voided if club.is_restored else [])


def test_a_statement_has_its_earlier_lines_and_adds_up_as_it_did(club):
    path = f"/v1/players/{IDS['Cat']}/statement"
    [then] = [answer["reply"] for answer in SAVED["answers"] if answer["path"] == path]
    now = eventually(
        lambda: (page := club.operator.get(path)).get("holdings") and page, "no ISK to be moving"
    )
    assert holds(now["items"][-len(then["items"]) :], then["items"])
    assert now["holdings"]["total"] == sum(line["amount"] for line in now["items"])


def test_the_books_balance_and_every_log_agrees_with_the_journal(club):
    ledger, audit = club.run("ledger"), club.run("audit", "--jobs", 1, "--json")
    assert (ledger.returncode, audit.returncode) == (0, 0)
    assert "The operator's adjustments come to +234 ISK" in ledger.stdout
    assert json.loads(audit.stdout)["journal_checked"]


def test_the_adjustment_that_was_waiting_enters_the_journal_once(club):
    def adjustments():
        entries = club.operator.get("/v1/journal", after=JOURNAL_SIZE - 1)["items"]
        return [(one["player"], one["amount"]) for one in entries if one["type"] == "adjustment"]

    assert eventually(adjustments, "the journal to grow") == [(IDS["Eve"], 7)]


@pytest.mark.parametrize("size", [6, JOURNAL_SIZE])
def test_a_monitor_finds_that_the_journal_has_only_grown(club, size, tmp_path):
    state = kept("monitor.json", tmp_path)
    if size == JOURNAL_SIZE:
        state.write_text(json.dumps({"checkpoint": SAVED["checkpoint"], "keys": []}))
    eventually(
        lambda: club.operator.get("/v1/journal", limit=1)["size"] > JOURNAL_SIZE, "the journal to grow"
    )
    verdict = json.loads(croupier("monitor", "--state", state, "--url", club.url, "--json").stdout)
    assert (verdict["ok"], verdict["previous_size"]) == (True, size)
    assert verdict["size"] > JOURNAL_SIZE


def test_the_python_client_goes_on_from_its_checkpoint(club, tmp_path):
    file = kept("journal.json", tmp_path)
    with croupier_client.Client(club.url, club["Ann"].token, folder=tmp_path) as client:
        status = client.check_journal()
    assert (status.faults, list(tmp_path.glob("*.damaged"))) == ([], [])
    assert int(json.loads(file.read_text())["checkpoint"].splitlines()[1]) >= JOURNAL_SIZE


def test_an_archived_game_checks_against_its_kept_proof_and_a_new_one(club, tmp_path):
    table = f"/v1/tables/{SAVED['tables']['proved']}"
    downloads = {"log": f"{table}/export?game=1", "keys": "/v1/journal/key", "new": f"{table}/proof?game=1"}
    for name, path in downloads.items():
        (tmp_path / name).write_bytes(club["Ann"].call("GET", path).content)
    proofs = "--proof", kept("game.tlog-proof", tmp_path), "--proof", tmp_path / "new"
    result = croupier("verify", tmp_path / "log", "--keys", tmp_path / "keys", *proofs, "--json")
    assert result.returncode == 0, result.stdout
    old, new = json.loads(result.stdout)["journal"]
    assert (old["position"], old["size"]) == (new["position"], 7)


def test_the_tournament_is_played_to_its_end(club):
    tokens = {player["id"]: player["token"] for player in SAVED["players"].values()}
    play_on(club["Ann"], {"running": SAVED["running"], "tokens": tokens})
    assert club["Ann"].get(f"/v1/tournaments/{SAVED['running']}")["status"] == "finished"


def test_the_paused_game_goes_on_unless_a_restore_voided_it(club):
    table, ann = SAVED["tables"]["slow"], club["Ann"]
    if not club.is_restored:
        ann.send(table, "end_pause")
        while seats := ann.view(table)["to_act"]:
            club[("Ann", "Cat")[seats[0]]].send(table, "ready")
    [game] = eventually(lambda: ann.records(table, "game_ended"), "the game to end")
    assert (game["data"]["result"]["reason"] == "voided") == club.is_restored


def test_bans_still_hold_and_give_their_reasons(club):
    for name, reason in ("Gus", "Cheating"), ("Hal", "Cool off"):
        with refused(403, "banned") as caught:
            club[name].get("/v1/me")
        assert f"“{reason}”" in caught.value.detail


def test_silences_and_mutes_still_hold(club):
    for name in "Ivy", "Jon":  # Ivy is silenced everywhere, and Jon at this table
        with refused(403, "silenced"):
            club[name].post(f"{SLOW_TABLE}/chat", {"text": "Hello"})
    with refused(403, "muted"):
        club["Cat"].post("/v1/challenges", {"name": "Jon", "settings": {"game": "videtwolle"}})


def test_the_moderator_is_still_staff_and_keeps_both_his_names(club):
    assert club["Bob"].get("/v1/operator/role")["role"] == "moderator"
    for name in "bob", "þór", "\u0421at":  # the last imitates Cat
        with refused(409, "name_taken"):
            club["Eve"].call("PATCH", "/v1/me", json={"name": name})


def test_an_erased_player_and_an_expired_guest_stay_gone(club):
    profiles = {name: club["Ann"].get(f"/v1/players/{IDS[name]}/profile") for name in ("Fay", "Ghost")}
    assert [(one["erased"], one["expired"]) for one in profiles.values()] == [(True, True), (False, True)]
    for name, profile in profiles.items():
        assert name not in json.dumps(profile)
        with refused(401, "unauthorized"):
            club[name].get("/v1/me")


def test_an_invitation_admits_only_as_many_as_it_had_left(club):
    # The newcomers take the names that the erasure and the expiry freed.
    for invitation, name in ("one_left", "Fay"), ("by_member", "Ghost"):
        assert club.join(name, invitation)["id"] != IDS[name]
    for invitation in SAVED["invitations"]:
        with refused(403, "invitation_invalid"):
            club.join("Latecomer", invitation)


def test_a_repeated_sign_up_or_adjustment_is_recognised(club):
    assert club.join("Eve", "one_left", SAVED["sign_up_key"])["id"] == IDS["Eve"]
    path = f"/v1/players/{IDS['Cat']}"
    club.operator.post(f"{path}/adjustments", {"amount": -25, "reason": "Paid twice"}, "adjust-1")
    lines = club.operator.items(f"{path}/statement")
    assert [line["amount"] for line in lines if line["kind"] == "adjustment"] == [-25]


def test_a_browser_is_still_signed_in_and_an_ended_session_is_not(club):
    cookie = SAVED["cookie"]
    browser = {"Origin": cookie["page"], "Sec-Fetch-Site": "same-origin", "Cookie": cookie["text"]}
    assert (
        club.stranger.call("POST", "/v1/cookie/renewal", headers=browser).json()["token"] == cookie["token"]
    )
    with refused(401, "unauthorized"):
        Client(club.url, token=SAVED["ended_token"]).get("/v1/me")


async def test_logins_at_the_provider_still_lead_to_their_players(club, monkeypatch):
    issuer, cluster = SAVED["issuer"], Cluster(club.redis.url)
    async with MockProvider().running() as provider:

        async def fetch(_):
            """A link is to an issuer's address, and the mock's changes with each run."""
            return Published(Discovery(issuer, "", "", ""), provider.replies["/keys"][1]["keys"], monotonic())

        monkeypatch.setattr(Provider, "_fetch", fetch)
        node = Node(cluster, provider, oidc_issuer=issuer)
        players = [await node.sign_in(provider.token(f"{one}-at-work", iss=issuer)) for one in ("dan", "kim")]
    await cluster.close()
    assert [player["id"] for player in players] == [IDS["Dan"], IDS["Kim"]]


def test_the_challenge_the_dealer_and_the_reset_link_can_still_be_used(tmp_path, folder):
    """These end Jon's sessions and Kim's account, so they have a service of their own."""
    with redis_with(SAVED, tmp_path, folder) as redis, ExitStack() as stack:
        club = Club(stack, redis, folder)
        table = club["Jon"].post(f"/v1/challenges/{SAVED['challenge']}/accept", {})["table"]
        assert {seat["name"] for seat in club["Jon"].view(table)["seats"]} == {"Eve", "Jon"}

        club["Kim"].delete("/v1/me")
        assert len(club["Ann"].records(SAVED["tables"]["poker"], "dealer_named")) == 2  # she stepped down

        reset = {"code": SAVED["reset"], "password": "battery staple"}
        assert club.stranger.post("/v1/sessions/reset", reset)["id"] == IDS["Jon"]
        with refused(401, "unauthorized"):
            club.stranger.post("/v1/sessions/reset", reset)


def test_five_years_later_only_what_was_to_expire_has_gone(tmp_path, folder):
    with redis_with(SAVED, tmp_path, folder, later_s=5 * YEAR_S) as redis, ExitStack() as stack:
        club = Club(stack, redis, folder)
        with refused(403, "invitation_invalid"):
            club.join("Latecomer", "one_left")
        with refused(401, "unauthorized"):
            club.stranger.post("/v1/sessions/reset", {"code": SAVED["reset"], "password": "battery staple"})
        assert club["Ann"].items("/v1/me/notices") == []
        login = {"name": "Ann", "password": SAVED["password"]}
        assert club.stranger.post("/v1/sessions", login)["id"] == IDS["Ann"]
        with Worker(redis.url, folder.env):
            eventually(lambda: not club.operator.get(f"/v1/players/{IDS['Hal']}")["banned"], "the ban to end")
        [ban] = club.operator.items("/v1/operator/acts", player=IDS["Gus"])
        assert (ban["reason"], club.operator.get(f"/v1/players/{IDS['Gus']}")["banned"]) == ("Cheating", True)
        assert club.run("ledger").returncode == 0
