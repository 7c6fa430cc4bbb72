"""Searches for a name, in every form in which it could be stored or sent."""

import json
import re
import sqlite3
import unicodedata
from contextlib import closing
from hashlib import sha256

from zstandard import ZstdDecompressor

from services.features.accounts.confusables import skeletons
from services.features.accounts.directory import sort_key

_READ = {
    b"string": ("GET",),
    b"hash": ("HGETALL",),
    b"zset": ("ZRANGE", 0, -1),
    b"set": ("SMEMBERS",),
    b"list": ("LRANGE", 0, -1),
    b"stream": ("XRANGE", "-", "+"),
}
_ZSTD = b"\x28\xb5\x2f\xfd"


class Traces:
    """Finds these names as typed, folded, as skeletons and as the digests that claims are stored under."""

    def __init__(self, *names):
        shapes = {shape for name in names for shape in skeletons(name)}
        texts = {*names, *map(sort_key, names), *shapes}
        texts |= {unicodedata.normalize("NFD", text) for text in texts}
        texts |= {json.dumps(text)[1:-1] for text in texts}
        texts |= {sha256(shape.encode()).hexdigest()[:12] for shape in shapes}
        # Whole words only, since a short name can occur in a random token.
        self._pattern = re.compile(
            b"(?<![A-Za-z0-9_-])(%s)(?![A-Za-z0-9_-])" % b"|".join(re.escape(text.encode()) for text in texts)
        )

    def are_in(self, value):
        """Whether bytes, text or any nesting of them has a name. Compressed bytes are unpacked first."""
        match value:
            case bytes() if value.startswith(_ZSTD):
                return self.are_in(ZstdDecompressor().decompressobj().decompress(value))
            case bytes():
                return bool(self._pattern.search(value))
            case str():
                return self.are_in(value.encode())
            case dict():
                return self.are_in(list(value.items()))
            case list() | tuple() | set():
                return any(map(self.are_in, value))
        return False

    def in_redis(self, client):
        """The keys whose name or value has one."""

        def contents(key):
            command, *rest = _READ.get(client.type(key), ("GET",))
            return client.execute_command(command, key, *rest)

        return sorted(key.decode() for key in client.scan_iter() if self.are_in([key, contents(key)]))

    def in_archive(self, archive):
        return [name for name in archive.names() if self.are_in([name, archive.read(name)])]

    def are_in_backup(self, file):
        with closing(sqlite3.connect(file.uri, uri=True)) as database:
            segments = database.execute("SELECT data FROM segments").fetchall()
        return self.are_in([file.path.read_bytes(), segments])
