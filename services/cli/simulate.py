"""`croupier simulate`: plays bots against each other."""

import json
import random
import sys
from contextlib import ExitStack, redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from services.cli.options import usable_cores
from services.cli.terminal import CommandError, print_json, print_table, progress_bar, warn_of_skipped_games

if TYPE_CHECKING:
    from services.simulation.estimates import IntervalEstimate
    from services.simulation.summary import Summary


def simulate(
    game: Annotated[str, typer.Argument(metavar="GAME", help="A game's id, such as videtwolle.")],
    games: Annotated[int, typer.Option(min=1, max=10**6, help="How many to play.")] = 100,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**53 - 1, help="The same seed gives the same results.")
    ] = None,
    bot: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            show_default="the game's best, against random",
            help="One for each seat: random, strong, MODULE:FUNCTION or FILE.py:FUNCTION.",
        ),
    ] = None,
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="One of the game's options. May be repeated."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Where to write the log.")] = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=256,
            show_default="every core, or 1 with a bot of your own",
            help="How many processes play; 0 is one for each core. Each has its own copy of your bot.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")] = False,
) -> None:
    """Have bots, yours included, play each other. It needs no service."""
    from services.cli import log_output
    from services.simulation import contestants, summary
    from services.simulation.session import SimulationError

    warn_of_skipped_games()
    options = dict(map(_option, option or ()))
    seed = random.randrange(10**9) if seed is None else seed
    random.seed(seed)  # a user's bot may draw random numbers as it is imported
    progress = progress_bar()
    on_game = partial(progress.advance, progress.add_task("Playing", total=games))
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # what a bot prints mustn't spoil the summary
        try:
            seated = [contestants.named(name) for name in bot or contestants.by_default(game)]
            if jobs is None:  # a user's bot may keep state between games, so it gets one process
                jobs = 0 if all(isinstance(one.plays, str) for one in seated) else 1
            write = stack.enter_context(log_output.writing(out)) if out else None
            stack.enter_context(progress)
            processes = jobs or usable_cores()
            found = summary.simulate(game, seated, games, seed, options, write, processes, on_game)
        except SimulationError as error:
            raise CommandError(str(error)) from None
    if as_json:
        print_json(found)
    else:
        _show(found)


def _option(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise typer.BadParameter("write KEY=VALUE, such as stake=50", param_hint="--option")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value


def _show(summary: "Summary") -> None:
    scores = summary.scores
    columns = {
        "seat": [str(one.seat) for one in scores],
        "team": ["" if one.team is None else str(one.team) for one in scores],
        "bot": [one.bot for one in scores],
        "wins": [str(one.wins) for one in scores],
        "win rate (95% interval)": [_estimate(one.win_rate, ".1%") for one in scores],
        "net ISK": [f"{one.net_isk:+}" for one in scores],
        "a game (95% interval)": [_estimate(one.net_isk_per_game, "+.1f") for one in scores],
        "mean place": [f"{one.mean_place:.2f}" for one in scores],
        "mean score": ["" if one.mean_score is None else f"{one.mean_score:.1f}" for one in scores],
    }
    counts = f"Games: {summary.games}. With no winner: {summary.rollovers}."
    print(f"{summary.game}, seed {summary.seed}. {counts}")
    print_table(list(zip(*([title, *cells] for title, cells in columns.items() if any(cells)), strict=True)))


def _estimate(estimate: "IntervalEstimate", form: str) -> str:
    interval = "" if estimate.low is None else f" ({estimate.low:{form}} to {estimate.high:{form}})"
    return f"{estimate.mean:{form}}{interval}"
