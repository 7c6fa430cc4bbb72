"""A bot's account, kept in a folder from one run to the next."""

import json
from pathlib import Path
from secrets import token_hex

from platformdirs import user_data_path

from croupier_client.client import AsyncClient
from croupier_client.errors import CroupierError
from croupier_client.evidence import digest


def usual_folder(url: str, name: str) -> Path:
    return user_data_path("croupier-client") / digest(f"{url.rstrip('/')} {name}")[:16]


async def token_for(client: AsyncClient, folder: Path, name: str) -> str:
    """The saved token, or else that of a new player."""
    file = folder / "account.json"
    try:
        saved = json.loads(file.read_bytes())
        token, key = saved.get("token"), saved.get("key")
    except FileNotFoundError:
        token, key = None, token_hex(16)
        _save(file, {"name": name, "key": key})  # first, so that a lost reply doesn't lose the name
    except (ValueError, AttributeError):
        raise CroupierError(f'{file} must hold a JSON object, such as {{"token": "..."}}.') from None
    if not token:
        token = (await client.register(name, key=key))["token"]
        _save(file, {"name": name, "token": token})
    return str(token)


def _save(file: Path, account: dict[str, str]) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    unfinished = file.with_suffix(".partial")
    unfinished.touch(mode=0o600)
    unfinished.write_text(json.dumps(account), "utf-8")
    unfinished.replace(file)
