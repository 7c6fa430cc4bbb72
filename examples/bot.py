"""Plays any game at random. Run it to wait for challenges, or as: python examples/bot.py TABLE_ID [GAMES]"""

import os
import random
import sys


def choose(view):
    """Your strategy goes here. `croupier simulate` takes it as `--bot examples/bot.py:choose`."""
    return random.choice(view["you"]["legal"])


if __name__ == "__main__":
    from croupier_client import run

    table, games = (*sys.argv[1:], "1")[:2] if sys.argv[1:] else (None, None)
    run(choose, os.environ.get("BOT_NAME", "Example bot"), table, games and int(games))
