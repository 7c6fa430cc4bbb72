"""Calling a running service, for the commands that take `--url`."""

import re
from time import sleep

import httpx
import msgspec

from services.cli.terminal import CommandError, warn
from services.platform import tls

TIMEOUT_S = 30
MAX_PROBLEM_BYTES = 65_536

_LONGEST_RETRY_S = 2.0
_LASTING_FAILURES = ("archive_damaged",)


class ServiceRefused(CommandError):
    """A reply that isn't a success. `code` is empty if the reply wasn't Croupier's."""

    def __init__(self, message: str, status: int, code: str = "") -> None:
        super().__init__(message)
        self.status, self.code = status, code


class _ErrorBody(msgspec.Struct, frozen=True):
    code: str
    detail: str = "the request was refused"


def client(url: str, token: str | None = None) -> httpx.Client:
    return httpx.Client(
        base_url=_service(url), headers=_credentials(token), timeout=TIMEOUT_S, verify=tls.context()
    )


def address_of(client: httpx.Client) -> str:
    return client.base_url.netloc.decode()


def get(client: httpx.Client, path: str, attempts: int | None = None, **query: int | str) -> bytes:
    """A reply's body. It tries again through outages and rate limits: `attempts` times, or for ever."""
    attempt = 0
    while True:
        try:
            if (response := client.get(path, params=query)).status_code == httpx.codes.OK:
                return response.content
            failure: CommandError = (refused := refusal(response))
            if refused.code in _LASTING_FAILURES or not (response.is_server_error or refused.status == 429):
                raise refused
        except httpx.HTTPError as error:
            failure = CommandError(f"can't reach Croupier at {address_of(client)}: {error}")
        if (attempt := attempt + 1) == attempts:
            raise failure
        if attempt == 2 and attempts is None:
            warn(f"{failure}; trying again")
        sleep(min(0.1 * attempt**2, _LONGEST_RETRY_S))


def refusal(response: httpx.Response) -> ServiceRefused:
    status, where = response.status_code, response.url.netloc.decode()
    try:
        problem = msgspec.json.decode(next(response.iter_bytes(MAX_PROBLEM_BYTES), b""), type=_ErrorBody)
    except (msgspec.DecodeError, UnicodeError):
        return ServiceRefused(
            f"{where} answered {status} {response.reason_phrase}; is it a Croupier service?", status
        )
    return ServiceRefused(f"{problem.detail} ({problem.code})", status, problem.code)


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
    if not re.fullmatch(r"[ -~]+", token.strip()):
        raise CommandError("--token has characters that no token has")
    return {"Authorization": f"Bearer {token.strip()}"}
