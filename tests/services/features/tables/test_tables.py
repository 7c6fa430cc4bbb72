from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.client import refused, seated
from tests.end_to_end.play import GAME, build, dealt, finish, play_games


def part(view, expected):
    return {name: view[name] for name in expected}


def test_only_the_game_is_needed_to_make_a_table(ann):
    reply = ann.request("POST", "/v1/tables", json={"game": GAME})
    expected = {
        "game": GAME, "status": "waiting", "listed": True, "host": ann.id,
        "turn_ms": 30_000, "bank_ms": 0, "pause_ms": 5000, "max_timeouts": 5,
        "options": {"build_cost": 10, "build_cap": 10},
        "escrow": 0, "seats": [], "game_number": 0, "to_act": [], "deadline": None,
        "you": None, "state": None, "last_result": None,
    }  # fmt: skip
    assert (reply.status_code, part(reply.json(), expected)) == (201, expected)


def test_the_view_has_the_tables_settings(anyone, ann):
    settings = {
        "name": "Ann's <table>", "listed": False, "turn_ms": 100, "bank_ms": 7, "pause_ms": 0,
        "max_timeouts": 2, "options": {"build_cost": 3, "build_cap": 0},
    }  # fmt: skip
    view = anyone.view(ann.create(GAME, seats=8, **settings))
    assert (view["max_seats"], part(view, settings)) == (8, settings)


def test_the_last_seat_taken_starts_the_game(anyone, ann, bob):
    table = ann.create(GAME, seats=2, turn_ms=600_000, bank_ms=5000)
    assert ann.send(table, "sit", buy_in=100, seat=1)["status"] == "waiting"
    view = bob.send(table, "sit", buy_in=200)
    assert (view["status"], view["game_number"], view["escrow"]) == ("playing", 1, 20)
    assert [(s["seat"], s["player"], s["name"], s["stack"], s["bank_ms"]) for s in view["seats"]] == [
        (0, bob.id, bob.name, 190, 5000),
        (1, ann.id, ann.name, 90, 5000),
    ]
    assert (view["state"]["builds"], view["state"]["ready"]) == ({"0": 0, "1": 0}, [])
    last = anyone.records(table)[-1]
    assert (view["seq"], view["hash"], view["deadline"]) == (last["seq"], last["hash"], last["at"] + 605_000)
    assert last["at"] <= view["now"]
    [lead] = view["to_act"]
    yours = [player.view(table)["you"] for player in (bob, ann)]
    assert [(you["seat"], len(you["hand"])) for you in yours] == [(0, 5), (1, 5)]
    assert yours[lead]["legal"] == [{"type": "build"}, {"type": "ready"}]
    assert yours[1 - lead]["legal"] == [{"type": "ready"}]
    assert anyone.view(table)["you"] is None


def test_a_result_shows_from_the_moment_that_its_game_ends(anyone, ann, bob):
    table, *players = dealt(ann, bob)
    ended = finish(table, *players)
    result = ended["last_result"]
    assert (ended["status"], ended["to_act"], ended["you"]["legal"]) == ("settling", [], [])
    assert anyone.items(f"/v1/tables/{table}/games") == [result]
    assert (result["number"], result["escrow"]) == (1, 20)
    assert [entrant["player"] for entrant in result["players"]] == [ann.id, bob.id]
    records = anyone.records(table)
    first, last = records[result["first_seq"] - 1], records[result["last_seq"] - 1]
    assert (first["type"], first["at"]) == ("game_started", result["started_at"])
    assert (last["type"], last["at"]) == ("game_ended", result["ended_at"])
    assert anyone.wait_for(table, status="waiting")["state"] == ended["state"]


def test_a_later_game_starts_a_pause_after_the_payout(anyone, ann, bob):
    table, *players = dealt(ann, bob, pause_ms=300)
    play_games(1, table, *players)
    [settled], [_, started] = anyone.records(table, "game_settled"), anyone.records(table, "game_started")
    assert started["at"] >= settled["at"] + 300


def test_a_tables_results_are_paged_oldest_first(anyone, ann, bob):
    table, *players = dealt(ann, bob, pause_ms=0)
    play_games(11, table, *players)
    pages = anyone.pages(f"/v1/tables/{table}/games", limit=5)
    assert [[result["number"] for result in page] for page in pages] == [
        [1, 2, 3, 4, 5],
        [6, 7, 8, 9, 10],
        [11],
    ]


def test_the_lobby_is_paged_newest_first_and_filtered_by_status(anyone, ann, bob):
    tables = {"waiting": ann.create(GAME), "playing": seated(GAME, ann, bob), "closed": ann.create(GAME)}
    ann.send(tables["closed"], "close")

    def ours(**query):
        views = anyone.items("/v1/tables", **query)
        times = [view["created_at"] for view in views]
        assert times == sorted(times, reverse=True)
        assert len({view["id"] for view in views}) == len(views)
        return {view["id"] for view in views} & set(tables.values())

    assert ours(limit=2) == ours(game=GAME) == {tables["waiting"], tables["playing"]}
    for status, table in tables.items():
        assert ours(status=status) == ours(status=status, game=GAME) == {table}


def test_only_the_host_starts_kicks_and_closes(ann, bob, cat):
    table = ann.create(GAME, seats=4)
    bob.send(table, "sit", buy_in=100)
    with refused(409, "not_enough_players"):
        ann.send(table, "start")
    cat.send(table, "sit", buy_in=100)
    for command in ({"type": "start"}, {"type": "kick", "seat": 1}, {"type": "close"}):
        with refused(403, "not_host"):
            bob.send(table, **command)
    assert ann.send(table, "start")["status"] == "playing"
    with refused(409, "already_started"):
        ann.send(table, "start")


def test_the_longest_seated_is_host_once_the_creator_has_left(ann, bob, cat):
    table = seated(GAME, ann, bob, cat, seats=4)
    assert ann.send(table, "leave")["host"] == bob.id
    assert [seat["player"] for seat in bob.send(table, "kick", seat=2)["seats"]] == [bob.id]
    assert cat.balance == 10_000


def test_kick_and_close_wait_for_the_game_to_be_settled(ann, bob, cat):
    table, *players = dealt(ann, bob)
    ann.send(table, "kick", seat=1)
    view = ann.send(table, "close")
    assert (view["status"], view["closing"], view["seats"][1]["leaving"]) == ("playing", True, True)
    with refused(409, "table_closing"):
        ann.send(table, "top_up", amount=1)
    finish(table, *players)
    assert ann.wait_for(table, status="closed")["seats"] == []
    ann.wait_for(table, lambda _: ann.balance + bob.balance == 20_000)
    with refused(409, "table_closed"):
        cat.send(table, "sit", buy_in=100)


def test_sitting_out_and_in_count_from_the_next_game(ann, bob, cat):
    table, *players = dealt(ann, bob, cat, pause_ms=0)
    assert cat.send(table, "sit_out")["seats"][2]["dealt_in"]
    play_games(1, table, *players)
    assert cat.send(table, "sit_in")["you"]["hand"] == []
    with refused(409, "not_dealt_in"):
        cat.send(table, "ready")
    play_games(1, table, ann, bob)
    assert len(cat.view(table)["you"]["hand"]) == 5


def test_a_top_up_moves_isk_from_wallet_to_stack(ann):
    table = seated(GAME, ann, seats=2, buy_in=100)
    assert (ann.send(table, "top_up", amount=50)["seats"][0]["stack"], ann.balance) == (150, 9850)


@pytest.mark.parametrize(
    ("command", "code"),
    [({"type": "set_entropy"}, "unknown_command"), ({"type": "sit", "buy_in": 100}, "invalid_request")],
    ids=["set_entropy", "sit"],
)
def test_entropy_cannot_be_set_openly_and_the_refusal_says_what_to_send(ann, command, code):
    table, balance = ann.create(GAME, seats=2), ann.balance
    with refused(422, code) as over_http:
        ann.send(table, **command, entropy="mine")
    with ann.live(table) as live:
        live.send(**command, entropy="mine", id="open")
        on_a_socket = live.receive("refused")
    assert (on_a_socket["id"], on_a_socket["code"]) == ("open", code)
    assert "commit_entropy" in over_http.value.detail == on_a_socket["detail"]
    assert (ann.view(table)["seq"], ann.balance) == (2, balance)


def test_of_two_who_claim_a_seat_at_once_the_loser_keeps_their_isk(ann, bob, other_node):
    table, claim = ann.create(GAME), {"type": "sit", "buy_in": 100, "seat": 0}
    with ThreadPoolExecutor(2) as pool:
        replies = pool.map(
            lambda player: (player.request("POST", f"/v1/tables/{table}/commands", json=claim), player),
            (ann, bob.via(other_node)),
        )
    outcomes = {(reply.json().get("code"), player.balance) for reply, player in replies}
    assert outcomes == {(None, 9900), ("seat_taken", 10_000)}


def test_of_two_buy_ins_at_once_from_a_wallet_that_covers_one_only_one_succeeds(ann, other_node):
    def buy_in(player, table):
        return player.request("POST", f"/v1/tables/{table}/commands", json={"type": "sit", "buy_in": 6000})

    with ThreadPoolExecutor(2) as pool:
        replies = pool.map(buy_in, (ann, ann.via(other_node)), (ann.create(GAME), ann.create(GAME)))
    assert ({reply.json().get("code") for reply in replies}, ann.balance) == (
        {None, "insufficient_funds"},
        4000,
    )


def test_at_gives_the_view_that_a_command_was_answered_with(ann, bob):
    table, lead, second = dealt(ann, bob, pause_ms=0)
    replies = [lead.send(table, "build")]
    replies.append(lead.send(table, **replies[0]["you"]["legal"][0]))
    replies.append(finish(table, second, lead))
    lead.wait_for(table, game_number=2)
    for reply in replies:
        assert lead.view(table, at=reply["seq"]) | {"now": 0} == reply | {"now": 0}


def test_there_is_a_view_after_every_record_and_no_other(anyone, ann, bob):
    table, lead, second = dealt(ann, bob, pause_ms=0)
    build(lead, table)
    play_games(1, table, lead, second)
    second.send(table, "leave")
    records = anyone.records(table)
    for record in records:
        for viewer in (anyone, lead):
            view = viewer.view(table, at=record["seq"])
            assert (view["seq"], view["hash"], view["now"]) == (record["seq"], record["hash"], record["at"])
    with refused(404, "not_found"):
        anyone.view(table, at=len(records) + 1)


def test_a_seat_is_seen_by_its_player_and_by_all_once_the_game_is_over(anyone, ann, bob):
    table, *players = dealt(ann, bob, pause_ms=0)
    own = ann.view(table, seat=0)
    assert own["you"] == ann.view(table)["you"]
    for viewer in (anyone, bob):
        for at in (None, own["seq"]):
            with refused(403, "secret"):
                viewer.view(table, seat=0, at=at)
    play_games(1, table, *players)
    assert anyone.view(table, seat=0, at=own["seq"])["you"] == own["you"]
    with refused(403, "secret"):
        anyone.view(table, seat=0)
    with refused(404, "not_found"):
        anyone.view(table, seat=5)


@pytest.mark.parametrize(
    "settings",
    [
        {"seats": 1}, {"seats": 9}, {"seats": 2.0}, {"seats": "2"}, {"listed": 1}, {"turn_ms": 99},
        {"turn_ms": 2**53}, {"bank_ms": -1}, {"bank_ms": 2**53}, {"pause_ms": None}, {"pause_ms": 2**53},
        {"max_timeouts": 0}, {"max_timeouts": 2**53}, {"colour": "red"}, {"options": []},
        {"options": {"colour": "red"}}, {"options": {"build_cost": 0}}, {"options": {"build_cost": 1.0}},
        {"options": {"build_cost": 10**30}}, {"options": {"build_cap": 101}},
    ],
    ids=str,
)  # fmt: skip
def test_settings_out_of_bounds_are_refused(ann, settings):
    with refused(422, "invalid_request"):
        ann.create(GAME, **settings)


def test_an_unknown_game_is_refused_by_name(ann):
    for attempt in (lambda: ann.create("snap"), lambda: ann.get("/v1/tables", game="snap")):
        with refused(422, "unknown_game") as refusal:
            attempt()
        assert GAME in refusal.value.detail


def test_a_player_finds_the_tables_that_they_sit_at_and_the_open_ones_that_they_made(ann, bob):
    unused, left, closed, bobs = (
        ann.create(GAME, listed=False),
        seated(GAME, ann, seats=2),
        ann.create(GAME),
        bob.create(GAME),
    )
    ann.send(left, "leave")
    ann.send(closed, "close")
    ann.send(bobs, "sit", buy_in=100)
    assert [[view["id"] for view in page] for page in ann.pages("/v1/me/tables", limit=1)] == [
        [table] for table in sorted((unused, left, bobs))
    ]


def test_the_lobby_leaves_out_deserted_tables_and_can_be_narrowed(ann, bob):
    tables = {
        "cheap": seated("vidrasso", ann, seats=2, options={"stake": 5}),
        "dear": seated("vidrasso", ann, seats=2, options={"stake": 500}),
        "full": seated("vidrasso", ann, bob, options={"stake": 5}),
        "private": ann.create("vidrasso", invited=[ann.id]),
        "deserted": seated("vidrasso", ann, seats=2),
    }
    ann.send(tables["deserted"], "leave")

    def listed(**query):
        found = {view["id"] for view in bob.items("/v1/tables", game="vidrasso", **query)}
        return [name for name, table in tables.items() if table in found]

    assert listed() == ["cheap", "dear", "full", "private"]
    assert (listed(joinable=True), listed(max_entry_fee=5)) == (["cheap", "dear"], ["cheap", "full"])
    with refused(403, "not_invited"):
        bob.send(tables["private"], "sit", buy_in=100)
    bob.send(tables["deserted"], "sit", buy_in=100)
    assert "deserted" in listed()
