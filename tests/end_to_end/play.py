"""The least Videtwolle that a test of something else needs."""

from tests.client import seated

GAME = "videtwolle"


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
