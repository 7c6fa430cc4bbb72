"""Plays a simulation's games on several cores, with the results that one table would have had.

All that one game leaves to the next is Escrow. So each process plays a run of games as if none were left to
the first. Where that guess was wrong, the game is played again with the right amount.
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
from services.simulation.session import (
    CommitObserver,
    Contestant,
    PlayedGame,
    SimulatedTable,
    SimulationError,
)

ALONE_S = 0.5
"""How long to play before other processes are worth starting. A run of games takes about as long."""

_session: SimulatedTable | None = None


def play(
    settings: Settings,
    seated: Sequence[Contestant],
    seed: int,
    games: int,
    jobs: int,
    on_commit: CommitObserver | None,
) -> Iterator[PlayedGame]:
    """Each game in order. With several `jobs`, each contestant must be one that its name can find."""
    session, began_s, done, carried = SimulatedTable(settings, seated, seed, on_commit), monotonic(), 0, 0
    while done < games and (jobs == 1 or not done or monotonic() - began_s < ALONE_S):
        yield (played := session.play_game())
        done, carried = played.number, _left_by(played)
    ahead = _guesses(settings, [one.name for one in seated], seed, range(done + 1, games + 1), done, jobs)
    for number, guess in enumerate(ahead, done + 1):
        is_right = guess is not None and guess.carried == carried
        if on_commit:
            played = session.play_game(guess.moves if guess and is_right else ())
        elif guess and is_right:
            played = guess
        else:
            session.skip_to(number, carried)
            played = session.play_game()
        carried = _left_by(played)
        yield played
    session.close()


def _left_by(played: PlayedGame) -> int:
    return 0 if played.result.winners else played.result.escrow


def _guesses(
    settings: Settings, names: list[str], seed: int, numbers: range, run: int, jobs: int
) -> Iterator[PlayedGame | None]:
    """None stands for a game that failed. Playing it again tells why, and leaves the log up to that point."""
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
    global _session  # noqa: PLW0603
    sys.stdout = sys.stderr  # what a bot prints mustn't spoil the summary
    random.seed(seed)  # as the first process did, before it loaded the bots
    _session = SimulatedTable(settings, [contestants.named(name) for name in names], seed)


def _play(numbers: range) -> list[PlayedGame | None]:
    games: list[PlayedGame | None] = []
    if _session:
        with suppress(SimulationError):
            _session.skip_to(numbers[0], carried=0)
            games.extend(_session.play_game() for _ in numbers)
    return games + [None] * (len(numbers) - len(games))
