"""`croupier export`: downloads a table's log."""

from typing import Annotated

import typer

from services.cli.options import DEFAULT_URL, ServiceUrl


def export(
    table: Annotated[str, typer.Argument(metavar="TABLE", help="The table's id.")],
    game: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only this game.")] = None,
    tournament: Annotated[bool, typer.Option("--tournament", help="The id is a tournament's.")] = False,
    url: ServiceUrl = DEFAULT_URL,
    token: Annotated[
        str | None,
        typer.Option(
            envvar="CROUPIER_TOKEN", help="A player's token, to include their secrets. A club needs one."
        ),
    ] = None,
) -> None:
    """Write a table's log, or a tournament's, to standard output."""
    if tournament and game:
        raise typer.BadParameter("a tournament is exported whole", param_hint="--game")

    from services.cli.download import print_log

    print_log(url, table, game, token, tournament)
