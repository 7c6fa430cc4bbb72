"""An auditor who knows only a name."""

from tests.end_to_end.play import GAME, dealt, finish


def test_a_name_leads_to_the_games_of_one_period_at_any_table_and_to_their_logs(anyone, ann, bob, cat):
    played = [finish(*dealt(ann, other))["last_result"] for other in (bob, cat, bob, cat, bob)]
    [found] = anyone.get("/v1/players", name=ann.name.upper())["items"]
    period = {"since": played[1]["ended_at"], "until": played[4]["ended_at"]}
    pages = anyone.pages(f"/v1/players/{found['id']}/games", limit=2, **period)
    assert pages == [[played[3], played[2]], [played[1]]]
    assert anyone.items(f"/v1/players/{cat.id}/games", limit=1) == [played[3], played[1]]
    _, records = anyone.export(played[2]["table"], game=played[2]["number"])
    nameless = played[2] | {"players": [one | {"name": ""} for one in played[2]["players"]]}
    assert [r["data"]["result"] for r in records if r["type"] == "game_ended"] == [nameless]


def test_a_wallets_history_pages_across_a_restatement(ann):
    table = ann.create(GAME)
    ann.send(table, "sit", buy_in=1)
    for _ in range(25):
        ann.send(table, "top_up", amount=1)
    records = []
    while page := ann.get("/v1/me/events", after=len(records), limit=33)["items"]:
        records += page
    assert [record["seq"] for record in records] == list(range(1, ann.get("/v1/me")["seq"] + 1))
    assert "wallet_restated" in [record["type"] for record in records]
    assert not any("secret" in record for record in records)
