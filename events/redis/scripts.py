"""Lua scripts, which Redis runs atomically. The store's own are in lua/."""

from functools import cache
from hashlib import sha1
from importlib.resources import files

from msgspec import Struct

_ALLOW_OOM = "#!lua flags=allow-oom\n"


class Script(Struct, frozen=True):
    """A script's text, and the digest by which Redis caches it."""

    source: str
    sha: str


def load(name: str, *includes: str, package: str = "events.redis.lua", even_if_full: bool = False) -> Script:
    """Loads `name`.lua from a package's folder. Each of `includes` names a file in lua/ to put before it."""
    body = "\n".join([*map(_text, includes), _text(name, package)])
    return _script(_ALLOW_OOM * even_if_full + body)


@cache
def for_each(script: Script) -> Script:
    """Wraps a script so that one call runs it for several sets of keys."""
    _, flags, body = script.source.rpartition(_ALLOW_OOM)
    return _script(f"{flags}local function script(KEYS, ARGV)\n{body}\nend\n{_text('each')}")


def _text(name: str, package: str = "events.redis.lua") -> str:
    return (files(package) / f"{name}.lua").read_text("utf-8")


def _script(source: str) -> Script:
    return Script(source, sha1(source.encode(), usedforsecurity=False).hexdigest())


APPEND = load("append", "time", "publish", "stream", "derive")
REDERIVE = load("rederive", "time", "publish", "stream", "derive")
IS_HEAD = load("is_head")
POSTPONE = load("postpone")
SHARD_CLOCK = load("shard_clock", "time", "shard_time", "publish")
TELL_TIME = load("tell_time", "time", "shard_time")
CHANNELS = load("channels")
RETYPE = load("retype")
FORGET = load("forget", "stream")
REVIVE = load("revive", "time", "shard_time")
COMPLETE = load("complete", "stream")
BRING_BACK = load("bring_back", "time", "stream")
RECATALOG = load("recatalog", "stream")
SWAP = load("swap", "publish")
DUMP_KEY = load("dump_key")
LOAD_KEY = load("load_key")
LOAD_COMMITS = load("load_commits")

# Reads and exports need these scripts, so they must run even when Redis is full.
FENCE = load("fence", even_if_full=True)
COUNT_REPLICAS = load("count_replicas", even_if_full=True)
SIGNING_KEY = load("signing_key", even_if_full=True)

# Archiving needs these scripts, and must run when Redis is full, since it frees the memory.
LEASE = load("lease", "time", "shard_time", "publish", even_if_full=True)
RELEASE = load("release", "time", "shard_time", even_if_full=True)
TRIM = load("trim", "stream", even_if_full=True)
PACK = load("pack", even_if_full=True)
EVEN_IF_FULL = load("even_if_full", even_if_full=True)
