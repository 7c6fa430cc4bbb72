"""`croupier verify`: checks a log, and the receipts that go with it."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from services.cli.terminal import COULD_NOT_RUN, one_line, print_json

Parsed = TypeVar("Parsed")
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
        typer.Option(metavar="FILE", help="The service's /.well-known/jwks.json or /v1/journal/key."),
    ] = None,
    receipt: Annotated[
        list[str] | None, typer.Option(metavar="JWS", help="A signed receipt. Needs --keys; may be repeated.")
    ] = None,
    proof: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="A game's .tlog-proof. Needs --keys; may be repeated."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as JSON.")] = False,
) -> None:
    """Check a log, or a tournament, offline. Exit 0: sound. 1: a fault. 2: something couldn't be checked."""
    import msgspec

    from events.log import checkpoint
    from events.log.export_reader import Unreadable
    from events.log.record import Head
    from services.audit.verify.inclusion import Inclusion
    from services.audit.verify.receipts import Receipts, verify_file
    from services.audit.verify.verdict import Verdict
    from services.cli import log_input, verdict_output

    if receipt and not keys:
        raise typer.BadParameter("give --keys too, since anyone can make a receipt", param_hint="--receipt")
    if proof and not keys:
        raise typer.BadParameter("give --keys too, since anyone can make a proof", param_hint="--proof")
    hashes = [Head(*_kept_hash(text)) for text in head or ()]
    try:
        with log_input.opened(file, "Verifying") as ((header, records), tables):
            known = _read("keys", keys, checkpoint.read_keys) if keys else None
            receipts = Receipts(known, list(map(_as_pasted, receipt or ())))
            proofs = {name: _read("proof", name, checkpoint.parse_proof) for name in proof or ()}
            inclusion = Inclusion(proofs, known or {})
            first, others = inclusion.watching((header, records)), map(inclusion.watching, tables)
            inclusion.conclude(verdict := verify_file(first, others, hashes, receipts))
    except Unreadable as error:
        if as_json:
            print_json(Verdict(ok=False, reason=str(error)))
        log_input.give_up_on(file, error)
    # A receipt that was set aside might have shown a fault, so then the log isn't called sound.
    status = _FAULT if not verdict.ok else COULD_NOT_RUN if verdict.set_aside else 0
    if as_json:
        doubt = {"ok": False, "reason": verdict.set_aside[0]} if status == COULD_NOT_RUN else {}
        print_json(msgspec.to_builtins(verdict) | doubt)
    else:
        kept = sum(map(len, (hashes, header.hashes, header.receipts, receipt or ())))
        headline, *rest = map(one_line, verdict_output.lines(verdict, kept, bool(keys)))
        typer.secho(headline, fg=("green", "red", "yellow")[status], bold=True)
        typer.echo("\n".join(rest))
    raise typer.Exit(status)


def _as_pasted(text: str) -> str:
    return "".join(text.split()).strip('"')


def _kept_hash(text: str) -> tuple[int, str]:
    if match := _HEAD.fullmatch("".join(text.split()).lower()):
        return int(match[1]), match[2]
    raise typer.BadParameter(
        "write a record's number, a colon and its hash of 64 hex digits", param_hint="--head"
    )


def _read(what: str, file: str, parse: Callable[[str], Parsed]) -> Parsed:
    from events.log.export_reader import Unreadable

    try:
        saved = Path(file).read_bytes()
        return parse(saved.decode(json.detect_encoding(saved), errors="replace"))
    except (OSError, Unreadable) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise Unreadable(f"can't use the {what} in {file}: {cause}") from None
