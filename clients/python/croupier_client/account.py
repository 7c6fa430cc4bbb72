"""A bot's account, kept in a folder from one run to the next."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from croupier_client.client import AsyncClient
from croupier_client.errors import CroupierError, Refused
from croupier_client.evidence import digest

_PATIENCE_S = 10  # so that a wrong address doesn't hang

log = logging.getLogger("croupier_client")


def usual_folder(urls: Sequence[str], name: str) -> Path:
    service = min(urls).rstrip("/").replace("//localhost", "//127.0.0.1")
    return user_data_path("croupier-client") / digest(f"{service} {name}")[:16]


@contextmanager
def held(folder: Path, name: str) -> Iterator[None]:
    """Locks the bot's folder, so that a second process can't play the same account."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(timeout=0)
    except Timeout:
        raise CroupierError(f"{name} is running already. Give a second bot a name of its own.") from None
    with lock:
        yield


async def sign_in_as_a_bot(
    urls: Sequence[str], folder: Path, name: str, invitation: str | None = None
) -> str:
    """Registers the bot or signs it in again, and returns its token."""
    try:
        async with AsyncClient(urls, patience_s=_PATIENCE_S) as newcomer:
            token = await _token(newcomer, folder, name, invitation)
        async with AsyncClient(urls, token, patience_s=_PATIENCE_S) as client:
            me = await client.declare_bot()
    except Refused as refusal:
        if refusal.code == "name_taken":
            refusal.add_note(
                f"There is no account in {folder}. Choose another name, or give the `folder` of yours."
            )
        elif refusal.code == "invitation_needed":
            refusal.add_note("Give its code or link as `invitation`, or in $CROUPIER_INVITATION.")
        elif refusal.code == "unauthorized":
            refusal.add_note(f"The service doesn't know the token in {folder}. Delete that to start afresh.")
        raise
    log.info("%s is ready, with %s ISK. Its account is in %s", me["name"], me["balance"], folder)
    return token


async def _token(client: AsyncClient, folder: Path, name: str, invitation: str | None) -> str:
    """The saved token, or else that of a new player."""
    file = folder / "account.json"
    try:
        saved = json.loads(file.read_bytes())
        token, key = saved.get("token"), saved.get("key")
    except FileNotFoundError:
        token, key = None, token_hex(16)
        _save(
            file, {"name": name, "key": key}
        )  # first, so that a retry after a lost reply gets the same player
    except (ValueError, AttributeError):
        raise CroupierError(f'{file} must hold a JSON object, such as {{"token": "..."}}.') from None
    if not token:
        token = (await client.register(name, invitation=invitation, key=key))["token"]
        _save(file, {"name": name, "token": token})
    return str(token)


def _save(file: Path, account: dict[str, str]) -> None:
    unfinished = file.with_suffix(".partial")
    unfinished.touch(mode=0o600)
    unfinished.write_text(json.dumps(account), "utf-8")
    unfinished.replace(file)
