"""The operator's token under `serve`, which makes one if none is set."""

import os
import secrets
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from services.platform.settings import PREFIX, Settings, StartupError
from services.serve import folders

FILE_NAME = "operator-token"
VARIABLE = f"{PREFIX}OPERATOR_TOKEN"


class Access(NamedTuple):
    token: str
    """Empty if the service has no operator."""
    directions: str
    """Tells the person who started the service how to open the operator's page."""


def arrange(settings: Settings, data_folder: Path, url: str, *, show: bool) -> Access:
    """Finds or makes the token. The directions hold it only with `show`, since they may end up in a log."""
    page = f"{url}/operator"
    if settings.operator_token:
        token, place = settings.operator_token, VARIABLE
    elif not settings.redis_url:
        token, place = _kept_in(data_folder), str(data_folder / FILE_NAME)
    elif show:  # there is no data folder to keep a token in
        token = _new()
        return Access(token, f"{page}#token={token} (until this stops; set {VARIABLE} for a lasting token)")
    else:
        return Access("", f"set {VARIABLE} to use {page}")
    link = f"{page}#token={quote(os.fsencode(token), safe='')}"
    return Access(token, link if show else f"{page} (the token is in {place})")


def _new() -> str:
    return secrets.token_hex(32)


def _kept_in(data_folder: Path) -> str:
    """The folder's token, which is made on first use. The caller must hold the folder's file lock."""
    file = data_folder / FILE_NAME
    try:
        with os.fdopen(os.open(file, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as opened:
            os.fchmod(opened.fileno(), 0o600)  # copying the folder may have changed the mode
            if not (token := opened.read().strip().decode("latin-1")):
                opened.write(f"{(token := _new())}\n".encode())
                opened.flush()
                os.fsync(opened.fileno())
    except OSError as error:
        raise folders.unusable(file, error) from None
    if not (len(token) >= 32 and token.isascii() and token.isprintable()):
        raise StartupError(f"the operator's token in {file} is damaged; delete that file to get a new token")
    return token
