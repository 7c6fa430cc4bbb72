"""Sets up games for a browser to play or replay. Players without a browser move over HTTP."""

from tests.browser.visitor import MOVES
from tests.client import seated

SHORT = {"videtwolle": {}, "vidrasso": {"target": 1}, "vswp": {"max_hands": 1, "ante": 10}}
PEACEABLE = ("ready", "check", "call")


def short_game(game, *players, **settings):
    """Seats the players at a new table whose game ends within a deal or two. Returns its id."""
    if game == "vidrasso":
        # A tied round is followed by another at once. The loser can't pay again, so the result stays shown.
        settings |= {"pause_ms": 0, "buy_in": 100}
    return seated(game, *players, options=SHORT[game], **settings)


def move(player, table):
    legal = player.view(table)["you"]["legal"]
    player.send(table, **next((move for move in legal if move["type"] in PEACEABLE), legal[0]))


def play_out(table, *players, by_hand=None):
    """Plays the current game and returns its result. `by_hand`, if given, makes the first player's moves."""
    first = players[0]
    number = first.view(table)["game_number"]

    def is_over(view):
        return view["last_result"] and view["last_result"]["number"] == number

    while not is_over(view := first.wait_for(table, lambda view: view["to_act"] or is_over(view))):
        seat = view["to_act"][0]
        if seat == 0 and by_hand:
            turn = view["you"]["turn"]
            by_hand()
            first.wait_for(table, lambda view, turn=turn: is_over(view) or view["you"]["turn"] != turn)
        else:
            move(players[seat], table)
    return view["last_result"]


def clicking(visitor):
    """Returns a function that makes one move by clicking: Ready if it is offered, or else the first move."""

    def click():
        moves = visitor.page.locator(MOVES)
        moves.first.wait_for()
        visitor.page.keyboard.press("Tab")  # starts a new gesture, so the buttons take a click at once
        visitor.check_width()
        ready = moves.filter(has_text="Ready")
        (ready if ready.count() else moves.first).click(position={"x": 8, "y": 20})

    return click


def on_turn(game, *players, **settings):
    """Starts a short game, and plays until it is the first player's turn. Returns the table's id."""
    table = short_game(game, *players, **settings)
    while 0 not in (to_act := players[0].view(table)["to_act"]):
        move(players[to_act[0]], table)
    return table


def finished(game, *players):
    table = short_game(game, *players)
    play_out(table, *players)
    players[0].wait_for(table, status="waiting")
    return table


def commands(player, table, name):
    """Returns the data of the `commanded` records for this player's commands of this name."""
    caused = [record["data"] for record in player.records(table, "commanded")]
    return [data for data in caused if data["command"] == name and player.id in data.values()]
