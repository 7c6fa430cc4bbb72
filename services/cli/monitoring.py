"""One run of `croupier monitor`: its state file, its requests and its verdict."""

import json
import os
from functools import partial
from pathlib import Path

import httpx
import msgspec
import typer
from msgspec import Struct

from events.log import checkpoint
from events.log.export_reader import Unreadable
from services.audit.monitor import JournalFault, require_growth
from services.cli import service
from services.cli.terminal import COULD_NOT_RUN, CommandError, entries, one_line, print_json, warn

_ATTEMPTS = 4
_FAULT = 1


class _Kept(Struct, frozen=True):
    """The state file: the last checkpoint that was found sound, and every key seen so far."""

    checkpoint: str
    keys: list[str]


class _Growth(Struct):
    """The verdict. `kept` and `latest` are the two signed checkpoints, which are the evidence of a fault."""

    ok: bool = False
    reason: str | None = None
    size: int | None = None
    previous_size: int | None = None
    new_keys: list[str] = []
    kept: str | None = None
    latest: str | None = None


def run(url: str, state: Path, as_json: bool) -> int:
    """Returns the exit status. The state file changes only if the journal is sound."""
    found, status = _Growth(), 0
    try:
        with service.client(url) as client:
            _check(client, state, found)
        found.ok = True
    except JournalFault as fault:
        found.reason, status = str(fault), _FAULT
    except CommandError as error:
        found.reason, status = str(error), COULD_NOT_RUN
        warn(found.reason)
    if as_json:
        print_json(found)
    elif status != COULD_NOT_RUN:
        _show(found, state)
    return status


def _check(client: httpx.Client, state: Path, found: _Growth) -> None:
    kept = _load(state)
    previous = checkpoint.parse(kept.checkpoint) if kept else None
    note, keys = (
        service.get(client, f"/v1/journal/{name}", _ATTEMPTS).decode(errors="replace")
        for name in ("checkpoint", "key")  # in this order, so that the keys include the one that signed
    )
    try:
        latest = checkpoint.parse(note)
    except Unreadable as error:
        raise CommandError(f"can't use the checkpoint from {service.address_of(client)}: {error}") from None
    found.latest, found.size = note, latest.size
    if kept and previous:
        found.kept, found.previous_size = kept.checkpoint, previous.size
        found.new_keys = [key for key in keys.split() if key not in kept.keys]
    known = [*kept.keys, *found.new_keys] if kept else keys.split()
    if not checkpoint.is_signed(note, checkpoint.read_verifier_keys("\n".join(known))):
        raise JournalFault("The checkpoint isn't signed by any of the service's keys.")
    require_growth(previous, latest, partial(_tile, client))
    _save(state, _Kept(note, known))


def _tile(client: httpx.Client, path: str) -> bytes:
    try:
        return service.get(client, f"/v1/journal/tile/{path}", _ATTEMPTS)
    except service.ServiceRefused as refused:
        if refused.code == "not_found":
            raise JournalFault(f"The service lacks the tile {path}, which its checkpoint promises.") from None
        if refused.code == "archive_damaged":
            raise CommandError(f"{refused} To go on without checking those, delete the state file") from None
        raise


def _load(state: Path) -> _Kept | None:
    try:
        if not (state.exists() and (saved := state.read_bytes())):
            return None
        kept = msgspec.convert(json.loads(saved), _Kept)
        checkpoint.parse(kept.checkpoint)
    except OSError as error:
        raise CommandError(f"can't read {state}: {error.strerror}") from None
    except (ValueError, RecursionError, Unreadable) as error:
        raise CommandError(f"{state} isn't a state file that `croupier monitor` wrote: {error}") from None
    return kept


def _save(state: Path, kept: _Kept) -> None:
    unfinished = state.with_name(f"{state.name}.{os.getpid()}.partial")
    try:
        with unfinished.open("w", encoding="ascii") as file:
            json.dump(msgspec.to_builtins(kept), file, indent=2)
            file.flush()
            os.fsync(file.fileno())  # or a crash could leave an empty file, which would pass for a first run
        unfinished.replace(state)
    except OSError as error:
        raise CommandError(f"can't write {state}: {error.strerror}") from None


def _show(found: _Growth, state: Path) -> None:
    if not found.ok:
        typer.secho(one_line(f"FAULT: {found.reason}"), fg="red", bold=True)
        for title, note in ("The checkpoint that was kept", found.kept), ("The latest", found.latest):
            if note:
                print(f"\n{title}:", *map(one_line, note.splitlines()), sep="\n")
        if found.kept:
            print("\nA restore from a backup changes the journal too, so ask the operator what happened.")
            print(one_line(f"Keep this output as evidence. To accept the latest checkpoint, delete {state}."))
        return
    if found.previous_size is None:
        headline = f"Sound. This is the first run, and the journal has {entries(found.size or 0)}."
    else:
        headline = (
            f"Sound. The journal has only grown, from {entries(found.previous_size)} to {found.size:,}."
        )
    typer.secho(headline, fg="green", bold=True)
    for key in found.new_keys:
        print(one_line(f"The service has a new key: {key}"))
