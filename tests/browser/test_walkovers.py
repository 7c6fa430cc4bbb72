"""What players see of forfeits, absences and tie-breaks."""

from tests.browser.visitor import PHONE
from tests.processes import eventually


def test_a_walkover_is_claimed_by_a_move_and_the_standings_explain_themselves(visit, anyone, ann, bob, cat):
    terms = {"game": "videtwolle", "format": "swiss", "rounds": 1, "entry_fee": 100, "pause_ms": 0}
    cup = ann.post("/v1/tournaments", terms)["id"]
    path, players = f"/v1/tournaments/{cup}", {one.id: one for one in (ann, bob, cat)}
    for player in players.values():
        player.post(f"{path}/commands", {"type": "join"})
    ann.post(f"{path}/commands", {"type": "start"})
    [table] = eventually(lambda: anyone.get(path)["tables"])
    stays, goes = (players[seat["player"]] for seat in anyone.view(table)["seats"])
    goes.post(f"{path}/commands", {"type": "withdraw"})

    visitor = visit(f"#/table/{table}", player=stays, screen=PHONE)
    visitor.sees("Forfeited", within=".far-side")
    visitor.sees("An opponent has forfeited. Make a move to show that you are here.")
    visitor.page.get_by_role("button", name="Build").click()
    visitor.sees("You win by forfeit")
    visitor.go(f"#/tournament/{cup}")
    for words in "won 200 ISK", "Ahead of those who never played", "had no game, refunded", "walkover":
        visitor.sees(words)
    visitor.check_access()
