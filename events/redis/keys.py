"""The names of Redis keys and channels. They are part of the stored format.

All that one append touches shares a hash tag, so it is atomic on Redis Cluster too.
"""

from typing import NamedTuple
from zlib import crc32

from msgspec import Struct

# Tag N hashes into the Nth sixteenth of the Cluster slots, so that shards spread evenly over primaries.
_TAGS = (
    "0aa", "1ab", "2bb", "3o", "4db", "5d", "6fb", "7fa", "8h", "9fc", "aai", "bdc", "cd", "dbc", "en", "fc",
)  # fmt: skip


class Shard(Struct, frozen=True, cache_hash=True):
    """One of 16 groups of keys that always live on the same server."""

    prefix: str

    def due(self, lane: str) -> str:
        """The key of a lane's due set. The channel that wakes the lane's workers has the same name."""
        return self.prefix + "due:" + lane

    def leases(self, lane: str) -> str:
        """The key that holds the end time of each lease on an entry in a lane's due set."""
        return self.prefix + "leases:" + lane

    def owed(self, lane: str) -> str:
        """The key that keeps the original due times of a lane's late work, which leases overwrite."""
        return self.prefix + "owed:" + lane

    def index(self, name: str) -> str:
        return f"{self.prefix}index:{name}"

    def key(self, name: str) -> "Key":
        """A feature's own key in this shard."""
        return Key(self, self.prefix + name)

    @property
    def archive(self) -> str:
        """The archive's catalog: where it is, and each stream's last segment."""
        return f"{self.prefix}archive"

    @property
    def signing_keys(self) -> str:
        """In the first shard only: the key that signs receipts, and every public key there has been."""
        return f"{self.prefix}signing-keys"

    @property
    def time(self) -> str:
        """The state that keeps the shard's time from going back when Redis's clock does."""
        return f"{self.prefix}time"

    @property
    def heartbeat(self) -> str:
        """The time at which an API node last reached this shard."""
        return f"{self.prefix}pulse"

    @property
    def gaps(self) -> str:
        """Recent outages: the stretches with no heartbeat."""
        return f"{self.prefix}gaps"

    @property
    def fence(self) -> str:
        """A scratch key. Writing it makes Redis's WAIT cover all that the connection has read, too."""
        return f"{self.prefix}fence"

    @property
    def replicas(self) -> str:
        """In the first shard only, outside a Cluster: the most replicas that the primary has had."""
        return f"{self.prefix}replicas"

    @property
    def restoring(self) -> str:
        """A marker that exists while a backup is being restored."""
        return f"{self.prefix}restoring"

    @property
    def roll_call_channel(self) -> str:
        """The channel on which a worker asks the API nodes for an immediate heartbeat."""
        return f"{self.prefix}roll-call"


SHARDS = tuple(Shard(f"croupier:{{{tag}}}:") for tag in _TAGS)


def shard_of(name: str) -> Shard:
    return SHARDS[crc32(name.encode()) % len(SHARDS)]


class KeyParts(NamedTuple):
    """A key's name in its parts: `croupier:{SHARD}:FAMILY:NAME`."""

    shard: Shard
    family: str
    name: str


_SHARD_BY_PREFIX = {shard.prefix: shard for shard in SHARDS}


def parse(text: str) -> KeyParts | None:
    """Splits a key's name into its parts. Returns None for a key that isn't Croupier's."""
    tag, brace, rest = text.partition("}:")
    family, _, name = rest.partition(":")
    return KeyParts(shard, family, name) if (shard := _SHARD_BY_PREFIX.get(tag + brace)) else None


class Key(NamedTuple):
    """A key that isn't part of a stream, such as a document's, with the shard that it is in."""

    shard: Shard
    text: str

    @classmethod
    def named(cls, name: str) -> "Key":
        """The key with this name: a family and an id, as in `challenge:5f2c`."""
        return shard_of(name).key(name)


class Stream(Struct, frozen=True):
    """The keys of one stream of records. `key` also names the channel on which its commits are announced."""

    name: str
    shard: Shard
    key: str
    idempotency_keys: str

    @classmethod
    def named(cls, name: str) -> "Stream":
        """The stream with this name: a type and an id, as in `table:5f2c`."""
        shard = shard_of(name)
        return cls(name, shard, f"{shard.prefix}log:{name}", f"{shard.prefix}receipts:{name}")

    @property
    def script_keys(self) -> tuple[str, str, str]:
        """The first keys of every script that begins with stream.lua."""
        return self.key, self.idempotency_keys, self.shard.archive

    @property
    def segments(self) -> str:
        """The archive catalog's entries for all this stream's segments but the last."""
        return f"{self.shard.prefix}segments:{self.name}"

    def beside(self, family: str) -> Key:
        """A key for something about this stream, such as its chat. It is in the stream's shard."""
        return Key(self.shard, f"{self.shard.prefix}{family}:{self.name}")

    @property
    def type(self) -> str:
        return self.name.partition(":")[0]

    @property
    def id(self) -> str:
        return self.name.partition(":")[2]
