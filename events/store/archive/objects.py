"""Object storage, in a folder or in S3, with a bound on every wait."""

import asyncio
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import LocalStore, S3Store

from events.store.archive.errors import ArchiveUnavailable
from events.store.archive.s3_errors import GET, LIST, NO_ANSWER, PUT, Failure, check_variables

Outcome = TypeVar("Outcome")

_TIMEOUT_S = 8.0  # for a whole operation, including retries and the wait for a thread
_REQUEST_TIMEOUT_S = 3.0
_RETRY_WITHIN_S = 4.0  # retries start within this time of the first attempt, so one can follow a time-out
_RETRIES = 2
_RETRY_PAUSE_S = 0.1
_threads = ThreadPoolExecutor(16, thread_name_prefix="archive")


class ObjectStore:
    """The store at a `file:///PATH` or `s3://BUCKET/PREFIX` URL. S3 takes its keys from `AWS_*` variables."""

    def __init__(self, url: str) -> None:
        self.url = url
        parts = urlsplit(url)
        self._folder = Path(unquote(parts.path, errors="surrogateescape")) if parts.scheme == "file" else None
        self._bucket = parts.netloc
        self._has_found_bucket = False

    @cached_property
    def _store(self) -> LocalStore | S3Store:
        if self._folder:
            return LocalStore(self._folder)
        check_variables()
        return S3Store.from_url(
            self.url,
            client_options={
                "timeout": timedelta(seconds=_REQUEST_TIMEOUT_S),
                "allow_http": True,  # used only if AWS_ENDPOINT_URL is an http:// URL
            },
            retry_config={"max_retries": _RETRIES, "retry_timeout": timedelta(seconds=_RETRY_WITHIN_S)},
        )

    async def make_folder(self) -> None:
        """Creates the folder of a `file://` store, private to its owner. An S3 bucket must exist already."""

        def make() -> None:
            if not self._folder:
                self._require_bucket()
            elif not self._folder.is_dir():
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                sync(self._folder.parent)

        await self._run(LIST, make)

    async def get(self, name: str) -> bytes | None:
        return await self._run(GET, lambda: self._get(name))

    async def put(self, name: str, data: bytes, *, replace: bool = False) -> bytes | None:
        """Makes an object durable, and returns what is read back. Without `replace`, an old one is kept."""

        def put() -> bytes | None:
            self._require_folder()  # obstore would create the folder, even on an unmounted volume
            self._require_bucket()  # SeaweedFS would create the bucket, even under a mistyped name
            if replace:
                self._store.put(name, data, mode="overwrite", use_multipart=False)
            else:
                self._create(name, data)
            if self._folder:  # obstore never syncs files to disk
                for path in Path(name), *Path(name).parents:
                    sync(self._folder / path)
            return self._explaining(GET, lambda: self._get(name))

        return await self._run(PUT, put)

    async def names(self, folder: str) -> list[str]:
        """The names of the objects in a folder. The time-out applies to each page, not the whole listing."""
        pages, names = await self._run(LIST, lambda: iter(self._store.list(folder, chunk_size=1000))), []
        while page := await self._run(LIST, lambda: next(pages, None)):
            names += [found["path"] for found in page]
        return names

    async def holds_anything(self) -> bool:
        if self._folder and not self._folder.is_dir():
            return False
        return bool(await self._run(LIST, lambda: next(iter(self._store.list(chunk_size=1)), None)))

    def _get(self, name: str) -> bytes | None:
        try:
            return bytes(self._store.get(name).bytes())
        except FileNotFoundError as error:  # obstore raises it for any 404, such as a missing bucket's
            if not self._folder and Failure(str(error)).code != "NoSuchKey":
                raise
            self._require_folder()
            return None

    def _create(self, name: str, data: bytes) -> None:
        """Writes an object unless it exists.

        obstore retries every other request whose reply never came, but not this one, since the retry may find
        the first attempt's object. That does no harm here, because `put` returns whatever is stored.
        """
        last_retry_s = time.monotonic() + _RETRY_WITHIN_S
        for retries in count():
            try:
                self._store.put(name, data, mode="create", use_multipart=False)
                return
            except BaseError as error:
                if Failure(str(error)).may_have_been_written:
                    if retries == _RETRIES or time.monotonic() > last_retry_s:
                        raise
                elif isinstance(error, AlreadyExistsError):
                    return
                else:
                    raise
            time.sleep(_RETRY_PAUSE_S)

    def _require_folder(self) -> None:
        if self._folder and not self._folder.is_dir():
            raise NotADirectoryError("there is no such folder")

    def _require_bucket(self) -> None:
        if self._folder or self._has_found_bucket:
            return
        try:
            self._store.list("no-such-folder").collect()
        except BaseError as error:
            if Failure(str(error)).code != "AccessDenied":  # credentials that can't list may still write
                raise
        self._has_found_bucket = True

    async def _run(self, action: str, work: Callable[[], Outcome]) -> Outcome:
        """Does the work in a thread. On S3, it needs the IAM `action`."""
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(_TIMEOUT_S):
                return await loop.run_in_executor(_threads, self._explaining, action, work)
        except TimeoutError:
            raise self._unavailable(NO_ANSWER) from None

    def _explaining(self, action: str, work: Callable[[], Outcome]) -> Outcome:
        """Does the work, and turns a failure into an `ArchiveUnavailable` that names its cause."""
        try:
            return work()
        except (BaseError, OSError) as error:
            text = str(error)
            cause = text.partition("\n")[0] if self._folder else Failure(text).explain(action, self._bucket)
        except BaseException as error:
            if self._folder or type(error).__name__ != "PanicException":  # obstore doesn't export the class
                raise
            cause = "no request can be made of that URL and the AWS_* variables; check them"
        raise self._unavailable(cause)

    def _unavailable(self, cause: str) -> ArchiveUnavailable:
        return ArchiveUnavailable(f"can't use the archive at {self.url}: {cause}")


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
