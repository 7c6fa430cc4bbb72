"""`croupier verify`: checks a log, and the receipts that go with it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from services.cli.terminal import one_line

if TYPE_CHECKING:
    from jwt import PyJWKSet

    from events.log.export_format import Header
    from events.log.export_reader import Log
    from events.log.record import Head
    from services.audit.verify.claims import Claims
    from services.audit.verify.verdict import Verdict

_HEAD = re.compile(r"(\d{1,16}):([0-9a-f]{64})", re.ASCII)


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
    """Check a log, or a tournament, offline. Exit 0: sound. 1: a fault. 2: unreadable."""
    import json

    import msgspec

    from events.log.export_format import FORMAT
    from events.log.export_reader import Unreadable
    from events.log.record import Head
    from services.audit import verify as audit
    from services.audit.verify.verdict import Verdict
    from services.cli import log_input, verdict_output

    if receipt and not keys:
        raise typer.BadParameter("give --keys too, since anyone can make a receipt", param_hint="--receipt")
    hashes = [Head(*_kept_hash(text)) for text in head or ()]
    try:
        with log_input.reading(file, "Verifying") as ((header, records), tables):
            public_keys = _read_keys(keys) if keys else None
            if header.format == FORMAT:
                verdict = audit.verify(
                    header, records, hashes, claims=_claims(header, public_keys, receipt or [])
                )
            else:
                verdict = _verify_tournament((header, records), tables, hashes, public_keys, receipt or [])
    except Unreadable as error:
        if as_json:
            print(json.dumps(msgspec.to_builtins(Verdict(ok=False, reason=str(error)))))
        log_input.give_up(file, error)
    if as_json:
        print(json.dumps(msgspec.to_builtins(verdict)))
    else:
        kept = sum(map(len, (hashes, header.hashes, header.receipts, receipt or ())))
        headline, *rest = map(one_line, verdict_output.lines(verdict, kept, bool(keys)))
        typer.secho(headline, fg="green" if verdict.ok else "red", bold=True)
        typer.echo("\n".join(rest))
    raise typer.Exit(0 if verdict.ok else 1)


def _verify_tournament(
    first: "Log", tables: "Iterator[Log]", hashes: "list[Head]", keys: "PyJWKSet | None", given: list[str]
) -> "Verdict":
    """Holds each receipt that was given against the log that it names."""
    from events.log import receipt
    from events.log.export_reader import Unreadable
    from services.audit.verify import tournaments

    unused = {text: receipt.subject(_as_pasted(text)) for text in given}

    def claims_of(header: "Header") -> "Claims":
        own = [text for text in list(unused) if unused[text] == header.table and unused.pop(text)]
        return _claims(header, keys, own)

    verdict = tournaments.verify(first, tables, hashes, claims_of)
    if verdict.ok and unused:
        raise Unreadable(
            "a receipt is damaged, or is for none of this tournament's logs, so it accuses nobody"
        )
    return verdict


def _as_pasted(text: str) -> str:
    return "".join(text.split()).strip('"')


def _kept_hash(text: str) -> tuple[int, str]:
    if match := _HEAD.fullmatch("".join(text.split()).lower()):
        return int(match[1]), match[2]
    raise typer.BadParameter(
        "write a record's number, a colon and its hash of 64 hex digits", param_hint="--head"
    )


def _read_keys(file: str) -> "PyJWKSet":
    from events.log import receipt
    from events.log.export_reader import Unreadable

    try:
        return receipt.read_keys(Path(file).read_bytes())
    except (OSError, Unreadable) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise Unreadable(f"can't use the keys in {file}: {cause}") from None


def _claims(header: "Header", keys: "PyJWKSet | None", given: list[str]) -> "Claims":
    """What the receipts in the file, and those given, say. Only `--keys` makes that the service's word."""
    from services.audit.verify.claims import NO_CLAIMS, Claims

    if keys is None and not header.receipts:
        return NO_CLAIMS

    from events.log import receipt

    found = (*([header.receipt] if header.receipt else ()), *header.receipts, *map(_as_pasted, given))
    return Claims(tuple(receipt.read(one, header.table, keys) for one in found), are_signed=keys is not None)
