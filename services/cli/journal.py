"""`croupier follow` and `croupier monitor`: reading a service's journal, and checking that it only grows."""

from pathlib import Path
from typing import Annotated

import typer

from services.cli.options import DEFAULT_URL, ServiceUrl


def follow(
    after: Annotated[
        int, typer.Option(min=-1, max=2**53 - 1, metavar="N", help="The last position that you have.")
    ] = -1,
    hash: Annotated[
        str, typer.Option(help="That entry's hash, to check that no restore has replaced it.")
    ] = "",
    records: Annotated[bool, typer.Option("--records", help="Add each game's records.")] = False,
    url: ServiceUrl = DEFAULT_URL,
    token: Annotated[
        str | None,
        typer.Option(
            envvar="CROUPIER_TOKEN",
            help="The operator's token, to get every entry. A club needs at least a member's.",
        ),
    ] = None,
) -> None:
    """Print the journal's entries as JSON Lines, for ever. It resumes by itself after an outage."""
    from services.cli import following, service

    with service.client(url, token) as client:
        following.print_entries(client, after, hash, with_records=records)


def monitor(
    state: Annotated[Path, typer.Option(metavar="FILE", help="Where to keep the checkpoint between runs.")],
    url: ServiceUrl = DEFAULT_URL,
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as JSON.")] = False,
) -> None:
    """Check that the journal only grew since the last run. Exit 0: it did. 1: a fault. 2: couldn't check."""
    from services.cli import monitoring

    raise typer.Exit(monitoring.run(url, state.expanduser(), as_json))
