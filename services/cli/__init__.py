"""The `croupier` command. Each command imports what it needs when it runs, so that all start quickly."""

import sys
from typing import Annotated

import typer

from services.cli import (
    audit,
    backups,
    deck,
    export,
    journal,
    ledger,
    maintenance,
    nodes,
    replay,
    simulate,
    verify,
)
from services.cli.terminal import CommandError, one_line
from services.platform.settings import StartupError

# Typer's own tracebacks can print local variables, which here hold passwords, tokens and live cards.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(nodes.serve)
app.command()(nodes.api)
app.command()(nodes.worker)
app.command()(export.export)
app.command()(verify.verify)
app.command()(deck.deck)
app.command()(simulate.simulate)
app.command()(replay.replay)
app.command()(audit.audit)
app.command()(journal.follow)
app.command()(journal.monitor)
app.command()(ledger.ledger)
app.command()(backups.backup)
app.command()(backups.restore)
app.command()(maintenance.rebuild)
app.command()(maintenance.migrate)
app.command()(maintenance.archive)
app.command()(maintenance.rotate_key)
app.command()(maintenance.forget_replicas)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"croupier {version('croupier')}")
        raise typer.Exit


@app.callback()
def croupier(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Card tables whose every game can be replayed and checked by anyone."""


def main() -> None:
    try:
        app(prog_name="croupier")
    except (StartupError, CommandError) as error:
        sys.exit(f"croupier: {one_line(str(error))}")
