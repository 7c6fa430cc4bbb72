"""The least play that a test of something else needs."""

import random

from tests.client import seated
from tests.processes import eventually

GAME = "videtwolle"
SHORT = {"videtwolle": {}, "vidrasso": {"target": 200}, "vswp": {"max_hands": 2}}


def dealt(*players, **settings):
    """A table in its first game, and then its players, from the one who leads."""
    table = seated(GAME, *players, **settings)
    lead = players[0].view(table)["state"]["lead"]
    return table, *players[lead:], *players[:lead]


def build(player, table):
    """Builds, and throws the new card away."""
    return player.send(table, "discard", card=player.send(table, "build")["you"]["hand"][-1])


def finish(table, *players):
    """Everyone keeps their hand. Gives the view at the game's end."""
    return [player.send(table, "ready") for player in players][-1]


def play_games(count, table, *players):
    """At a table with no pause. The game after these is left running."""
    for _ in range(count):
        number = finish(table, *players)["game_number"]
        players[0].wait_for(table, game_number=number + 1)


def play_one_game(game, players):
    """Of any game, at random. Then closes the table, so that it stays as it is."""
    rng, table = random.Random(game), seated(game, *players, options=SHORT[game], pause_ms=0)
    view = players[0].send(table, "close")
    while not view["last_result"]:
        mover = players[view["to_act"][0]]
        view = mover.send(table, **rng.choice(mover.view(table)["you"]["legal"]))
        if not view["to_act"]:
            view = mover.wait_for(table, lambda view: view["to_act"] or view["last_result"])
    players[0].wait_for(table, status="closed")
    eventually(lambda: _stacks_are_home(players[0], table), "the stacks to go home")
    return table


def _stacks_are_home(client, table):
    """A closed table's last records confirm that each wallet has its stack."""
    sent = [record for record in client.records(table, "player_left") if record["data"]["transfer"]]
    return len(client.records(table, "transfer_confirmed")) == len(sent)
