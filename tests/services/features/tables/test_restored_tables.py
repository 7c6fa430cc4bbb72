"""What a service shows of a table that was restored from a backup."""

from croupier_client import Client

from engine.shuffle import commitment
from tests.docs import verifier
from tests.end_to_end.play import GAME, dealt, play_games
from tests.services.service_orders import restore

MINUTE_MS = 60_000


def restores_in(anyone, table, game):
    verdict = anyone.get(f"/v1/tables/{table}/verification", game=game)
    assert verdict["reason"] is None
    return verdict["restores"]


def test_the_log_of_the_game_after_a_restore_begins_with_the_voided_game(service, anyone, ann, bob):
    table, *players = dealt(ann, bob, pause_ms=0)
    play_games(1, table, *players)
    restore(service.redis.url, table)
    anyone.wait_for(table, game_number=3)
    assert restores_in(anyone, table, 3) == 1  # while its seed is sealed
    play_games(1, table, *players)
    assert [restores_in(anyone, table, game) for game in (1, 2, 3, 4)] == [0, 1, 1, 0]
    header, records = anyone.export(table, 3)
    assert [one["data"]["number"] for one in records if one["type"] == "game_started"] == [2, 3]
    assert verifier.verify(header, records)["voided by a restore"] == 1
    story = anyone.get(f"/v1/tables/{table}/story")["items"]
    told = ["".join(part["text"] for part in line["parts"]) for line in story]
    assert sum("restored from a backup taken at 2023-11-14" in line for line in told) == 1


def test_a_worker_deals_a_cancelled_first_deal_again_once_its_player_has_committed(service, anyone, ann, bob):
    table = ann.create(GAME, seats=2, pause_ms=0, reveal_ms=MINUTE_MS)
    ann.send(table, "sit", buy_in=100, commitment=commitment("ann"))
    assert bob.send(table, "sit", buy_in=100)["to_reveal"] == [0]
    restore(service.redis.url, table)
    assert anyone.records(table, "commitments_awaited")[0]["data"]["seats"] == [0]
    ann.send(table, "commit_entropy", commitment=commitment("anew"))
    ann.wait_for(table, to_reveal=[0])
    assert ann.send(table, "reveal_entropy", entropy="anew")["you"]["revealed"]
    assert (anyone.export(table, 1)[1][0]["type"], restores_in(anyone, table, 1)) == ("table_created", 1)


def test_the_python_client_commits_afresh_after_each_restore(service, anyone, ann):
    table, commitments = ann.create(GAME, seats=2), set()
    ann.send(table, "sit", buy_in=100)
    with Client(anyone.url, ann.token) as client, client.table(table):
        for _ in range(2):
            commitments.add(ann.wait_for(table, lambda view: view["you"]["committed"])["you"]["commitment"])
            restore(service.redis.url, table)
        commitments.add(ann.wait_for(table, lambda view: view["you"]["committed"])["you"]["commitment"])
    assert len(commitments) == 3
