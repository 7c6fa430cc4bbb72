"""The Lua scripts in lua/, which Redis runs atomically."""

from functools import cache
from hashlib import sha1
from importlib.resources import files

from msgspec import Struct


class Script(Struct, frozen=True):
    """A script's text, and the digest by which Redis caches it."""

    source: str
    sha: str


def _load(*names: str) -> Script:
    return _script("\n".join(map(_text, names)))


@cache
def for_each(script: Script) -> Script:
    """The script, made to run for several sets of keys in one call."""
    return _script(f"local function script(KEYS, ARGV)\n{script.source}\nend\n{_text('each')}")


def _text(name: str) -> str:
    return (files("events.redis") / "lua" / f"{name}.lua").read_text("utf-8")


def _script(source: str) -> Script:
    return Script(source, sha1(source.encode(), usedforsecurity=False).hexdigest())


APPEND = _load("time", "publish", "stream", "derive", "append")
REDERIVE = _load("time", "publish", "stream", "derive", "rederive")
LEASE = _load("time", "shard_time", "publish", "lease")
IS_HEAD = _load("is_head")
POSTPONE = _load("postpone")
SHARD_CLOCK = _load("time", "shard_time", "publish", "shard_clock")
RETYPE = _load("retype")
FORGET = _load("stream", "forget")
REVIVE = _load("time", "shard_time", "revive")
FENCE = _load("allow_oom", "fence")
COUNT_REPLICAS = _load("allow_oom", "count_replicas")
SIGNING_KEY = _load("allow_oom", "signing_key")  # an export needs it, and is a read
COMPLETE = _load("stream", "complete")
RECATALOG = _load("stream", "recatalog")
SWAP = _load("publish", "swap")
SAY = _load("time", "publish", "say")
SWAP_FIELDS = _load("swap_fields")
RATE = _load("rate")
GUESS = _load("guess")
DUMP_KEY = _load("dump_key")
LOAD_KEY = _load("load_key")
LOAD_COMMITS = _load("load_commits")

# A full Redis is when the operator most needs to see how things stand.
TELL_TIME = _load("time", "shard_time", "tell_time")
CHANNELS = _load("channels")
PRESENCE = _load("allow_oom", "presence")

# What frees memory must work when there is none.
TRIM = _load("allow_oom", "stream", "trim")
PACK = _load("allow_oom", "pack")
ARCHIVE_LEASE = _load("allow_oom", "time", "archive_lease")
ARCHIVE_RELEASE = _load("allow_oom", "time", "archive_release")
EVEN_IF_FULL = _load("allow_oom", "even_if_full")
