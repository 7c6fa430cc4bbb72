"""`croupier verify`: checks a log, and words the verdict."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from services.cli.terminal import one_line

if TYPE_CHECKING:
    from services.audit.verify.verdict import Verdict

_HEAD = re.compile(r"(\d{1,16}):([0-9a-f]{64})", re.ASCII)
_MOST_PLAYERS_LISTED = 20


def verify(
    file: Annotated[str, typer.Argument(metavar="FILE", help="An exported log, or - for standard input.")],
    head: Annotated[
        list[str] | None,
        typer.Option(metavar="SEQ:HASH", help="A receipt that you kept, for any record. May be repeated."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as JSON.")] = False,
) -> None:
    """Check a log, offline. Exit 0: sound. 1: a fault. 2: unreadable."""
    import json

    import msgspec

    from events.log.export_reader import Unreadable
    from events.log.record import Head
    from services.audit import verify as audit
    from services.audit.verify.verdict import Verdict
    from services.cli import log_input

    receipts = [Head(*_receipt(text)) for text in head or ()]
    try:
        with log_input.reading(file, "Verifying") as (header, records):
            verdict = audit.verify(header, records, receipts)
    except Unreadable as error:
        if as_json:
            print(json.dumps(msgspec.to_builtins(Verdict(ok=False, reason=str(error)))))
        log_input.give_up(file, error)
    if as_json:
        print(json.dumps(msgspec.to_builtins(verdict)))
    else:
        headline, *rest = map(one_line, _report(verdict, len(receipts)))
        typer.secho(headline, fg="green" if verdict.ok else "red", bold=True)
        typer.echo("\n".join(rest))
    raise typer.Exit(0 if verdict.ok else 1)


def _receipt(text: str) -> tuple[int, str]:
    if match := _HEAD.fullmatch("".join(text.split()).lower()):
        return int(match[1]), match[2]
    raise typer.BadParameter(
        "write a record's number, a colon and its hash of 64 hex digits", param_hint="--head"
    )


def _report(verdict: "Verdict", receipts: int) -> list[str]:
    judged = f"Records {verdict.judged_from} to {verdict.judged_through} are exactly what the rules give."
    if verdict.judged_through < verdict.judged_from:
        judged = "No record could be judged by the rules."
    if not verdict.ok or verdict.head is None:
        return [f"FAULT at record {verdict.seq}: {verdict.reason}", judged]
    lines = [
        f"Sound: table {verdict.table}, up to {verdict.head.seq}:{verdict.head.hash}",
        judged,
        f"Finished games: {verdict.games}. Time-outs, none early: {verdict.time_outs}."
        f" Clocks extended for an outage: {verdict.clocks_extended}.",
    ]
    if verdict.judged_through < verdict.head.seq:
        lines.append("The rest is a running game. Its secrets are sealed, so it can't be judged yet.")
    for player in verdict.entropy[:_MOST_PLAYERS_LISTED]:
        lines.append(f"Entropy of {player.name}: fresh in {player.fresh} of {player.games} games.")
    if len(verdict.entropy) > _MOST_PLAYERS_LISTED:
        lines.append("For the other players' entropy, use --json.")
    if verdict.games_without_fresh_entropy:
        lines.append(
            f"Games with nobody's fresh entropy, whose deal the service could have chosen:"
            f" {verdict.games_without_fresh_entropy}."
        )
    if verdict.games > verdict.games_without_fresh_entropy:
        lines.append(
            "Even with fresh entropy, a seat that knew the seed and came last could choose the deal."
        )
    lines.append(
        f"Kept hashes that match: {receipts}."
        if receipts
        else "A rewrite into another legal history shows only against a kept hash: --head SEQ:HASH."
    )
    return lines
