"""Object storage, in a folder or in S3, with a bound on every wait."""

import asyncio
import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import LocalStore, S3Store

from events.store.archive.errors import ArchiveUnavailable

Outcome = TypeVar("Outcome")

_REQUEST_TIMEOUT = timedelta(seconds=3)
_TIMEOUT_S = 8.0  # in all, with a retry and the wait for a thread
_ENDPOINT = re.compile(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?(/[\w./-]*)?", re.ASCII)
_threads = ThreadPoolExecutor(16, thread_name_prefix="archive")


class ObjectStore:
    """The store at a `file:///PATH` or `s3://BUCKET/PREFIX` URL. S3 takes its keys from `AWS_*` variables."""

    def __init__(self, url: str) -> None:
        self.url = url
        parts = urlsplit(url)
        self._folder = Path(unquote(parts.path, errors="surrogateescape")) if parts.scheme == "file" else None

    @cached_property
    def _store(self) -> LocalStore | S3Store:
        if self._folder:
            return LocalStore(self._folder)
        for variable in ("AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
            # obstore panics at one with no scheme, and its errors would show a password.
            if variable in os.environ and not _ENDPOINT.fullmatch(os.environ[variable]):
                raise OSError(f"{variable} must be http://HOST[:PORT] or https://HOST[:PORT]")
        return S3Store.from_url(
            self.url,
            client_options={"timeout": _REQUEST_TIMEOUT, "allow_http": True},  # if AWS_ENDPOINT_URL says so
            retry_config={"max_retries": 1, "retry_timeout": _REQUEST_TIMEOUT},
        )

    async def make_folder(self) -> None:
        """Makes the folder, for its owner alone, if this store is one."""

        def make() -> None:
            if self._folder and not self._folder.is_dir():
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                _sync(self._folder.parent)

        await self._run(make)

    async def get(self, name: str) -> bytes | None:
        return await self._run(lambda: self._get(name))

    async def put(self, name: str, data: bytes, *, replace: bool = False) -> bytes | None:
        """Makes an object durable, and gives what is then read back. One that exists is kept, by default."""

        def put() -> bytes | None:
            self._require_folder()  # obstore would make it, where a volume may have been
            with suppress(AlreadyExistsError):
                self._store.put(name, data, mode="overwrite" if replace else "create", use_multipart=False)
            if self._folder:  # obstore never syncs
                for path in Path(name), *Path(name).parents:
                    _sync(self._folder / path)
            return self._get(name)

        return await self._run(put)

    async def names(self, folder: str) -> list[str]:
        """The objects in a folder. Only each page's wait is bounded."""
        pages, names = await self._run(lambda: iter(self._store.list(folder, chunk_size=1000))), []
        while page := await self._run(lambda: next(pages, None)):
            names += [found["path"] for found in page]
        return names

    async def holds_anything(self) -> bool:
        if self._folder and not self._folder.is_dir():
            return False
        return bool(await self._run(lambda: next(iter(self._store.list(chunk_size=1)), None)))

    def _get(self, name: str) -> bytes | None:
        try:
            return bytes(self._store.get(name).bytes())
        except FileNotFoundError:
            self._require_folder()
            return None

    def _require_folder(self) -> None:
        if self._folder and not self._folder.is_dir():
            raise NotADirectoryError("there is no such folder")

    async def _run(self, work: Callable[[], Outcome]) -> Outcome:
        try:
            async with asyncio.timeout(_TIMEOUT_S):
                return await asyncio.get_running_loop().run_in_executor(_threads, work)
        except (BaseError, OSError) as error:
            cause = str(error).partition("\n")[0] or "it didn't answer in time"
            raise ArchiveUnavailable(f"can't use the archive at {self.url}: {cause}") from None


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
