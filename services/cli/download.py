"""Fetching a log from a running service."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from urllib.parse import quote

import httpx
import msgspec

from events.log.export_format import Header
from services.cli import service
from services.cli.terminal import CommandError, printable_json, progress_bar


def print_log(url: str, table: str, game: int | None, token: str | None, is_tournament: bool = False) -> None:
    with service.client(url, token) as client:
        where = service.address_of(client)
        request = client.build_request(
            "GET", _path(table, is_tournament), params={} if game is None else {"game": game}
        )
        try:
            response = client.send(request, stream=True)
        except httpx.HTTPError as error:
            raise CommandError(f"can't reach Croupier at {where}: {error}") from None
        try:
            if response.status_code != httpx.codes.OK:
                raise service.refusal(response)
            _copy(response)
        except httpx.HTTPError as error:
            raise CommandError(f"the log from {where} was cut short: {error}") from None
        except BrokenPipeError:
            raise  # as in `croupier export | head`, which Typer ends quietly
        except OSError as error:
            raise CommandError(f"can't write the log: {error.strerror}") from None


def _path(table: str, is_tournament: bool) -> str:
    # Dots are escaped too, or ".." would name another route.
    segment = quote(table, safe="", errors="replace").replace(".", "%2E")
    return f"/v1/{'tournaments' if is_tournament else 'tables'}/{segment}/export"


def _copy(response: httpx.Response) -> None:
    if sys.stdout.isatty():
        for text in response.iter_text():
            sys.stdout.write(printable_json(text))
    else:
        for chunk in _with_a_bar(response.iter_bytes()):
            sys.stdout.buffer.write(chunk)
    sys.stdout.flush()


def _with_a_bar(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Yields the lines, and shows a progress bar against the number of records that the header gives."""
    first, total = next(chunks, b""), None
    with suppress(msgspec.DecodeError, UnicodeError):
        header = msgspec.json.decode(first.partition(b"\n")[0], type=Header)
        total = header.head.seq - header.start.seq
    with progress_bar(redirect_stdout=False) as progress:
        task = progress.add_task("Exporting", total=total)
        for chunk in chain([first], chunks):
            yield chunk
            progress.advance(task, chunk.count(b"\n"))
