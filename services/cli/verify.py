"""`croupier verify`: checks a log, and the receipts that go with it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from services.cli.terminal import one_line

if TYPE_CHECKING:
    from events.log.export_reader import Log
    from events.log.receipt import Keys
    from events.log.record import Head
    from services.audit.verify.receipts import Receipts
    from services.audit.verify.verdict import Verdict

_HEAD = re.compile(r"(\d{1,16}):([0-9a-f]{64})", re.ASCII)
_FAULT = 1


def verify(
    file: Annotated[str, typer.Argument(metavar="FILE", help="An exported log, or - for standard input.")],
    head: Annotated[
        list[str] | None,
        typer.Option(metavar="SEQ:HASH", help="A hash that you kept, for any record. May be repeated."),
    ] = None,
    keys: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="The service's /.well-known/jwks.json, to check signatures."),
    ] = None,
    receipt: Annotated[
        list[str] | None, typer.Option(metavar="JWS", help="A signed receipt. Needs --keys; may be repeated.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as JSON.")] = False,
) -> None:
    """Check a log, or a tournament, offline. Exit 0: sound. 1: a fault. 2: something couldn't be checked."""
    import json

    import msgspec

    from events.log.export_reader import Unreadable
    from events.log.record import Head
    from services.audit.verify.receipts import Receipts
    from services.audit.verify.verdict import Verdict
    from services.cli import log_input, verdict_output

    if receipt and not keys:
        raise typer.BadParameter("give --keys too, since anyone can make a receipt", param_hint="--receipt")
    hashes = [Head(*_kept_hash(text)) for text in head or ()]
    try:
        with log_input.reading(file, "Verifying") as ((header, records), tables):
            receipts = Receipts(_read_keys(keys) if keys else None, list(map(_as_pasted, receipt or ())))
            verdict = _judge((header, records), tables, hashes, receipts)
    except Unreadable as error:
        if as_json:
            print(json.dumps(msgspec.to_builtins(Verdict(ok=False, reason=str(error)))))
        log_input.give_up(file, error)
    # A fault stands whatever was set aside. With no fault, a receipt that couldn't be checked may be the one
    # that would have shown it, so the log isn't called sound.
    status = _FAULT if not verdict.ok else log_input.UNREADABLE if verdict.set_aside else 0
    if as_json:
        doubt = {"ok": False, "reason": verdict.set_aside[0]} if status == log_input.UNREADABLE else {}
        print(json.dumps(msgspec.to_builtins(verdict) | doubt))
    else:
        kept = sum(map(len, (hashes, header.hashes, header.receipts, receipt or ())))
        headline, *rest = map(one_line, verdict_output.lines(verdict, kept, bool(keys)))
        typer.secho(headline, fg=("green", "red", "yellow")[status], bold=True)
        typer.echo("\n".join(rest))
    raise typer.Exit(status)


def _judge(first: "Log", tables: "Iterator[Log]", hashes: "list[Head]", receipts: "Receipts") -> "Verdict":
    from events.log.export_format import FORMAT
    from services.audit import verify as audit

    if first[0].format == FORMAT:
        verdict = audit.verify(*first, hashes, claims=receipts.claims_of(first[0]))
        receipts.set_aside_the_unused()
    else:
        from services.audit.verify import tournaments

        verdict = tournaments.verify(first, tables, hashes, receipts.claims_of)
        if verdict.ok:  # after a fault, the logs that the others are for may not have been read
            receipts.set_aside_the_unused()
    verdict.set_aside = receipts.set_aside + verdict.set_aside
    return verdict


def _as_pasted(text: str) -> str:
    return "".join(text.split()).strip('"')


def _kept_hash(text: str) -> tuple[int, str]:
    if match := _HEAD.fullmatch("".join(text.split()).lower()):
        return int(match[1]), match[2]
    raise typer.BadParameter(
        "write a record's number, a colon and its hash of 64 hex digits", param_hint="--head"
    )


def _read_keys(file: str) -> "Keys":
    from events.log import receipt
    from events.log.export_reader import Unreadable

    try:
        return receipt.read_keys(Path(file).read_bytes())
    except (OSError, Unreadable) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise Unreadable(f"can't use the keys in {file}: {cause}") from None
