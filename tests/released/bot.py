"""Joins a table of any game, and plays at random. Run: python examples/bot.py TABLE_ID [GAMES]"""

import os
import random
import sys
from secrets import token_hex

import httpx


def choose(view):
    """Your strategy goes here. `croupier simulate` takes it as `--bot examples/bot.py:choose`."""
    return random.choice(view["you"]["legal"])


def play(table_id, games="1"):
    http = httpx.Client(base_url=os.environ.get("CROUPIER_URL", "http://127.0.0.1:8000"), timeout=40)
    me = http.post("/v1/players", json={"name": f"Example {token_hex(3)}"}).raise_for_status().json()
    http.headers["Authorization"] = f"Bearer {me['token']}"
    table = f"/v1/tables/{table_id}"

    def send(**command):
        # With an `id`, a command whose reply is lost can be sent again, and is applied once.
        reply = http.post(f"{table}/commands", json={**command, "id": token_hex(8)}).json()
        if reply.get("code") not in (None, "stale_turn"):
            sys.exit(reply["detail"])

    send(type="sit", buy_in=http.get("/v1/me").json()["balance"], entropy=token_hex(16))
    played = set()
    while (view := http.get(table).raise_for_status().json())["you"]:
        you, result = view["you"], view["last_result"]
        if result and any(player["player"] == me["id"] for player in result["players"]):
            played.add(result["number"])
        if len(played) >= int(games):
            send(type="leave")
            break
        if not you["entropy_fresh"]:  # the next seed is committed to, so it can't be picked to suit this
            send(type="set_entropy", entropy=token_hex(16))
        elif you["seat"] in view["to_act"]:
            send(**choose(view), turn=you["turn"])  # with `turn`, a late move can't land on a later decision
        else:
            http.get(f"{table}/events", params={"after": view["seq"], "limit": 1, "wait_ms": 30_000})


if __name__ == "__main__":
    play(*sys.argv[1:]) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
