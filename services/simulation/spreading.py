"""Plays a simulation's games on several cores, with the results that one table would have had.

A game depends on the one before only through Escrow that rolled over. So each process plays a run of games,
guessing that none rolled into the first. Where the guess was wrong, the game is played again.
"""

import random
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import partial
from itertools import islice
from time import monotonic

from engine.table.settings import Settings
from services.platform.processes.pool import process_pool
from services.simulation import contestants
from services.simulation.session import Contestant, OnCommit, PlayedGame, SimulatedTable, SimulationError

ALONE_S = 0.5
"""How long to play before other processes are worth starting. A run of games takes about as long."""

_table: SimulatedTable | None = None


def play(
    settings: Settings,
    seated: Sequence[Contestant],
    seed: int,
    games: int,
    jobs: int,
    on_commit: OnCommit | None,
) -> Iterator[PlayedGame]:
    """Yields each game in order. With several `jobs`, other processes load each contestant by its name."""
    table, began_s, done, carried = SimulatedTable(settings, seated, seed, on_commit), monotonic(), 0, 0
    while done < games and (jobs == 1 or not done or monotonic() - began_s < ALONE_S):
        yield (played := table.play_game())
        done, carried = played.number, _left_by(played)
    ahead = _guesses(settings, [one.name for one in seated], seed, range(done + 1, games + 1), done, jobs)
    for number, guess in enumerate(ahead, done + 1):
        is_right = guess is not None and guess.carried == carried
        if on_commit:
            played = table.play_game(guess.moves if guess and is_right else ())
        elif guess and is_right:
            played = guess
        else:
            table.skip_to(number, carried)
            played = table.play_game()
        carried = _left_by(played)
        yield played
    table.close()


def _left_by(played: PlayedGame) -> int:
    return 0 if played.result.winners else played.result.escrow


def _guesses(
    settings: Settings, names: list[str], seed: int, numbers: range, run: int, jobs: int
) -> Iterator[PlayedGame | None]:
    """Yields the games that the pool plays. None is a game that failed: the caller replays it to see why."""
    if not numbers:
        return
    run = min(run, len(numbers) // jobs + 1)
    runs = (numbers[start : start + run] for start in range(0, len(numbers), run))
    try:
        with process_pool(jobs, partial(_set_up, settings, names, seed)) as pool:
            waiting = deque(pool.submit(_play, one) for one in islice(runs, 4 * jobs))
            while waiting:
                waiting.extend(pool.submit(_play, one) for one in islice(runs, 1))
                yield from waiting.popleft().result()
    except BrokenExecutor:
        raise SimulationError("A process died while it played. Try --jobs 1.") from None


def _set_up(settings: Settings, names: list[str], seed: int) -> None:
    global _table  # noqa: PLW0603
    sys.stdout = sys.stderr  # what a bot prints mustn't spoil the summary
    random.seed(seed)  # as the first process did, before it loaded the bots
    _table = SimulatedTable(settings, [contestants.named(name) for name in names], seed)


def _play(numbers: range) -> list[PlayedGame | None]:
    games: list[PlayedGame | None] = []
    if _table:
        with suppress(SimulationError):
            _table.skip_to(numbers[0], carried=0)
            games.extend(_table.play_game() for _ in numbers)
    return games + [None] * (len(numbers) - len(games))
