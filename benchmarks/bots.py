"""How often the strong bots win, and how long they think. Run: python -m benchmarks.bots"""

import gc
from collections import defaultdict
from collections.abc import Sequence
from random import Random
from statistics import fmean
from time import process_time
from typing import Any
from unittest.mock import patch

import typer

from benchmarks.service import percentile
from engine.game import Dice, Move, Sight
from engine.table import Table
from engine.table.hosting import bots
from engine.videtwolle.cards import DECK, HAND_SIZE
from engine.videtwolle.messages import Discard
from engine.videtwolle.showdown import encounter
from engine.vswp.combos import reckon
from services.simulation.estimates import IntervalEstimate, mean
from services.simulation.session import Contestant
from services.simulation.summary import SeatSummary, simulate

ALLOWED_MS = 200
REDEALS = 40

STRONG = Contestant("strong", "strong")
RANDOM = Contestant("random", "random")
ALWAYS_READY = Contestant("always-ready", lambda view: {"type": "ready"})
ALWAYS_CALL = Contestant(
    "always-call", lambda view: {"type": "call" if view["state"]["base_bet"] else "check"}
)

thinking_ms: dict[str, list[float]] = defaultdict(list)


def play(
    game: str, rivals: Sequence[Contestant], games: int, seed: int, **options: Any
) -> tuple[SeatSummary, list[list[tuple[Sight, Move]]]]:
    """Returns the score of a strong bot in seat 0, and what it saw and did on each turn of each game."""
    turns: dict[int, list[tuple[Sight, Move]]] = defaultdict(list)
    choose = bots.choose

    def watched(table: Table, seat: int, dice: Dice) -> Move:
        began = process_time()
        move = choose(table, seat, dice)
        if seat == 0:
            thinking_ms[game].append((process_time() - began) * 1000)
            turns[table.dealt.number].append((bots.sight(table, seat), move))
        return move

    with patch.object(bots, "choose", watched):
        summary = simulate(game, [STRONG, *rivals], games, seed, options)
    return summary.scores[0], list(turns.values())


def gain_over_standing(turns: Sequence[tuple[Sight, Move]], dice: Random) -> int:
    """Estimates the bot's net ISK in one game against always-ready rivals, with less luck than the real deal.

    The rivals' hands are just cards that the bot never saw, so we deal them again many times. On each deal we
    subtract what the bot would have won by keeping its first hand. That averages 0, so the mean is unchanged.
    """
    (first, _), (last, move) = turns[0], turns[-1]
    if last.escrow == first.escrow:
        return 0
    stored = [card for card in last.hand if move != Discard(card)]
    unseen = [card for card in DECK if not any(card in seen.hand for seen, _ in turns)]
    seats = len(first.state.builds)

    def share(hand: Sequence[str], rivals: dict[int, list[str]]) -> float:
        """An Escrow that rolls over counts as shared equally."""
        winner = encounter({0: hand, **rivals}).winner
        return 1 / seats if winner is None else winner == 0

    gains = []
    for _ in range(REDEALS):
        cards = dice.sample(unseen, HAND_SIZE * (seats - 1))
        rivals = {seat: cards[seat - 1 :: seats - 1] for seat in range(1, seats)}
        gains.append(share(stored, rivals) * last.escrow - share(first.hand, rivals) * first.escrow)
    return round(fmean(gains)) - (last.escrow - first.escrow)


def shown(estimate: IntervalEstimate, form: str) -> str:
    return f"{estimate.mean:{form}} ({estimate.low:{form}} to {estimate.high:{form}})"


def videtwolle(rival: Contestant, seats: int, games: int, seed: int) -> None:
    score, played = play("videtwolle", [rival] * (seats - 1), games, seed)
    line = f"{shown(score.net_isk_per_game, '+.2f')} ISK a game"
    if rival is ALWAYS_READY:
        dice = Random(seed)
        gains = [gain_over_standing(turns, dice) for turns in played]
        line += f", paired {shown(mean(gains, loss=-10, win=10 * (seats - 1)), '+.2f')}"
    print(f"videtwolle against {rival.name}, {seats} seats, {games} games: {line}")


def duel(game: str, rival: Contestant, games: int, seed: int) -> None:
    score, _ = play(game, [rival], games, seed)
    print(f"{game} against {rival.name}: won {score.wins} of {games}, {shown(score.win_rate, '.0%')}")


def main(scale: float = 1, seed: int = 1) -> None:
    """Intervals are 95%. `scale` multiplies the number of games."""
    gc.freeze()

    def games(usual: int) -> int:
        return max(2, round(usual * scale))

    videtwolle(RANDOM, 2, games(150), seed)
    videtwolle(RANDOM, 4, games(200), seed)
    videtwolle(ALWAYS_READY, 2, games(150), seed)
    videtwolle(ALWAYS_READY, 4, games(800), seed)
    duel("vidrasso", RANDOM, games(40), seed)
    duel("vswp", RANDOM, games(30), seed)
    duel("vswp", ALWAYS_CALL, games(20), seed)

    # Full tables take the most thought, and most of all in a process that has yet to score a hand.
    play("videtwolle", [RANDOM] * 7, games(15), seed)
    for again in range(games(15)):
        reckon.cache_clear()
        play("vswp", [RANDOM] * 9, 1, seed + again, max_hands=2, jokers=True)
    for game, times_ms in thinking_ms.items():
        print(
            f"{game} thinking, {len(times_ms)} moves: p50 {percentile(times_ms, 0.5):.1f} ms,"
            f" slowest {max(times_ms):.0f} ms of the {ALLOWED_MS} ms allowed"
        )


if __name__ == "__main__":
    typer.run(main)
