"""Slows down the guessing of passwords, on all nodes together.

Guesses at an account are counted for each address, so a stranger can't lock the owner out.
"""

from events.redis import scripts
from events.redis.database import Database
from events.redis.keys import Stream

GUESS_MS = 10_000
GUESSES_AT_ONCE = 10

GUESS_IN_AN_ATTACK_MS = 60_000
GUESSES_OF_AN_ATTACK = 100
_COUNTED_MS = 60 * 60_000
_GUESS = scripts.load("guess", package=__package__)


async def charge(database: Database, wallet: Stream, address: str) -> float:
    """Counts a guess. Returns 0, or else the seconds until one will be allowed."""
    most_debt_ms = (GUESSES_AT_ONCE - 1) * GUESS_MS
    args = most_debt_ms, GUESS_MS, GUESS_IN_AN_ATTACK_MS, GUESSES_OF_AN_ATTACK, _COUNTED_MS
    keys = _debt(wallet, address), wallet.beside("guesses").text
    wait_ms: int = await database.run(wallet.shard, _GUESS, keys, args)
    return wait_ms / 1000


async def forgive(database: Database, wallet: Stream, address: str) -> None:
    """Clears an address's count of wrong guesses at this account, once it has given the right password."""
    await database.call(wallet.shard, "DEL", _debt(wallet, address))


def _debt(wallet: Stream, address: str) -> str:
    return f"{wallet.beside('guesses').text}:{address}"
