import json
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

from tests.client import refused, seated
from tests.end_to_end.play import GAME, build, dealt, finish, play_games
from tests.processes import eventually

GENESIS = {"seq": 0, "hash": "0" * 64}


def canonical(value):
    """RFC 8785, given ASCII keys and no floats."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def head_of(records, previous=GENESIS):
    """Works the chain and the seals out afresh."""
    seq, digest = previous["seq"], previous["hash"]
    for record in records:
        public = {name: value for name, value in record.items() if name not in ("hash", "secret")}
        seq, digest = seq + 1, sha256((digest + canonical(public)).encode()).hexdigest()
        assert (record["seq"], record["hash"]) == (seq, digest)
        if "secret" in record:
            assert record["seal"] == sha256(canonical(record["secret"]).encode()).hexdigest()
    return {"seq": seq, "hash": digest}


def test_every_viewers_export_is_the_same_chain(anyone, ann, bob):
    table, lead, second = dealt(ann, bob, pause_ms=0, name='Ünï "🂡" \\ </script>')
    awkward = "".join(map(chr, range(0x21))) + '"\\/\x7f\x85\u2028\uffff🂡'
    lead.send(table, "commit_entropy", commitment=sha256(awkward.encode()).hexdigest())
    build(lead, table)
    for player in (second, lead):
        player.send(table, "ready")
    lead.wait_for(table, lambda view: view["you"]["reveal"])
    lead.send(table, "reveal_entropy", entropy=awkward, id=awkward)
    play_games(1, table, lead, second)
    view = anyone.view(table)
    for viewer in (anyone, ann, bob):
        header, records = viewer.export(table)
        del header["receipt"], header["names"]
        assert header == {"format": "croupier-log", "version": 1, "table": table, "head": head_of(records)}
        assert header["head"] == {"seq": view["seq"], "hash": view["hash"]}
        assert records == viewer.records(table)
    times = [record["at"] for record in records]
    assert times == sorted(times)


def test_a_wallets_records_are_a_chain_too(ann):
    seated(GAME, ann, seats=2)
    assert head_of(ann.get("/v1/me/events")["items"])["seq"] == ann.get("/v1/me")["seq"]


def test_one_games_log_runs_from_its_seeds_commitment_to_its_payout(anyone, ann, bob):
    table, *players = dealt(ann, bob, pause_ms=0)
    play_games(3, table, *players)
    whole = anyone.records(table)
    openings = [record["seq"] for record in whole if "by" in record["data"]]
    ends = [record["seq"] for record in whole if record["type"] == "game_settled"] + [len(whole)]
    for number, (promise, end) in enumerate(
        zip(anyone.records(table, "seed_committed"), ends, strict=False), 1
    ):
        header, records = anyone.export(table, game=number)
        start = max(seq for seq in openings if seq <= promise["seq"])
        assert records == whole[start - 1 : end]
        assert header["head"] == head_of(records, header["previous"])
    assert number == 4
    with refused(404, "not_found"):
        anyone.export(table, game=5)


def test_a_secret_is_its_owners_until_the_game_is_over(anyone, ann, bob):
    def hands_seen_by(viewer):
        return [
            record["data"]["seat"] for record in viewer.records(table, "hand_dealt") if "secret" in record
        ]

    table, *players = dealt(ann, bob)
    assert [hands_seen_by(viewer) for viewer in (anyone, ann, bob)] == [[], [0], [1]]
    finish(table, *players)
    [sealed] = [record for record in anyone.records(table) if "seal" in record and "secret" not in record]
    assert (sealed["type"], sealed["data"]["game"]) == ("seed_committed", 2)
    ann.send(table, "close")
    ann.wait_for(table, status="closed")
    assert all("secret" in record for record in anyone.records(table) if "seal" in record)


def test_a_commit_says_who_caused_it_but_not_with_which_card_or_id(anyone, ann, bob):
    table, lead, _ = dealt(ann, bob)
    card = lead.send(table, "build")["you"]["hand"][0]
    lead.send(table, "discard", card=f" {card.lower()} ", id="my own id")
    opening = anyone.records(table, "commanded")[-1]
    assert (opening["data"]["by"], opening["data"]["command"]) == (lead.id, "discard")
    assert "my own id" not in "".join(anyone.heard)
    assert card not in "".join(anyone.heard).upper()
    assert lead.records(table, "card_discarded")[0]["secret"]["data"] == {"card": card}


def test_a_page_of_records_can_start_and_end_anywhere(anyone, ann, bob):
    table = seated(GAME, ann, bob)
    whole = anyone.records(table)
    for after in range(len(whole) + 2):
        for limit in (1, 4, 1000):
            page = anyone.get(f"/v1/tables/{table}/events", after=after, limit=limit)["items"]
            assert page == whole[after : after + limit]


def test_a_long_poll_is_answered_by_a_commit_on_another_node(service, anyone, ann, other_node):
    table = ann.create(GAME)
    seq = ann.view(table)["seq"]
    with ThreadPoolExecutor(1) as pool, service.redis.client() as redis:
        poll = pool.submit(anyone.get, f"/v1/tables/{table}/events", after=seq, wait_ms=60_000)
        eventually(lambda: redis.pubsub_shardchannels(f"*{table}"), "the poll to wait")
        assert not poll.done()
        ann.via(other_node).send(table, "sit", buy_in=100)
        assert poll.result(timeout=30)["items"] == anyone.records(table)[seq:]


def test_a_long_poll_gives_what_there_is_or_in_the_end_nothing(anyone, ann):
    table = ann.create(GAME)
    whole, path = anyone.records(table), f"/v1/tables/{table}/events"
    assert anyone.get(path, after=1, wait_ms=60_000)["items"] == whole[1:]
    assert anyone.get(path, after=len(whole), wait_ms=50)["items"] == []
