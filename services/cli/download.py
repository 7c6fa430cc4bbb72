"""Fetching a log from a running service."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from urllib.parse import quote

import httpx
import msgspec

from events.log.export_format import Header
from services.cli.terminal import CommandError, printable_json, progress_bar

TIMEOUT_S = 30
MAX_PROBLEM_BYTES = 65_536


class _ErrorBody(msgspec.Struct, frozen=True):
    code: str
    detail: str = "the request was refused"


def print_log(url: str, table: str, game: int | None, token: str | None, is_tournament: bool = False) -> None:
    service = _service(url)
    where = service.netloc.decode()
    with httpx.Client(base_url=service, headers=_credentials(token), timeout=TIMEOUT_S) as client:
        request = client.build_request(
            "GET", _path(table, is_tournament), params={} if game is None else {"game": game}
        )
        try:
            response = client.send(request, stream=True)
        except httpx.HTTPError as error:
            raise CommandError(f"can't reach Croupier at {where}: {error}") from None
        try:
            if response.status_code != httpx.codes.OK:
                raise CommandError(_refusal(response, where))
            _copy(response)
        except httpx.HTTPError as error:
            raise CommandError(f"the log from {where} was cut short: {error}") from None
        except BrokenPipeError:
            raise  # as in `croupier export | head`, which Typer ends quietly
        except OSError as error:
            raise CommandError(f"can't write the log: {error.strerror}") from None


def _service(url: str) -> httpx.URL:
    try:
        service = httpx.URL(url)
        # httpx accepts some malformed hosts and ports, on which the socket library then raises.
        sound_host = re.fullmatch(rb"[\w.:-]+", service.host.encode("idna"))
        if service.scheme in ("http", "https") and sound_host and (service.port or 0) in range(65_536):
            return service
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise CommandError("--url is malformed; write http://HOST[:PORT] or https://HOST[:PORT]")


def _credentials(token: str | None) -> dict[str, str]:
    if not token:
        return {}
    # httpx would refuse such a token too, but would print it in the error message.
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise CommandError("--token has characters that no token has")
    return {"Authorization": f"Bearer {token.strip()}"}


def _path(table: str, is_tournament: bool) -> str:
    # Dots are escaped too, or ".." would name another route.
    segment = quote(table, safe="", errors="replace").replace(".", "%2E")
    return f"/v1/{'tournaments' if is_tournament else 'tables'}/{segment}/export"


def _refusal(response: httpx.Response, where: str) -> str:
    try:
        problem = msgspec.json.decode(next(response.iter_bytes(MAX_PROBLEM_BYTES), b""), type=_ErrorBody)
    except (msgspec.DecodeError, UnicodeError):
        return f"{where} answered {response.status_code} {response.reason_phrase}; is it a Croupier service?"
    return f"{problem.detail} ({problem.code})"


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
