"""Asks a Redis server how it keeps its data, and which replicas it has.

Managed services deny some of these commands, so most facts have a second source, and may stay unknown.
"""

import shlex
from typing import Any, NamedTuple

from msgspec import Struct
from redis.asyncio.connection import AbstractConnection, SSLConnection
from redis.exceptions import ResponseError

from events.redis import handshake
from events.redis.connection import Argument, Send, Unavailable, pack

Address = tuple[str, int]

_SETTINGS = (
    "appendonly", "appendfsync", "no-appendfsync-on-rewrite", "auto-aof-rewrite-min-size", "maxmemory-policy",
    "cluster-require-full-coverage", "cluster-replica-validity-factor",
)  # fmt: skip
_MORE_REPLICAS_THAN_ANY = 64
_ROLL_CALL_MS = 20
_USUAL_REWRITE_BYTES = 64 * 2**20  # the default of auto-aof-rewrite-min-size


class Endpoint(NamedTuple):
    """How to name a server to the operator, and the start of a command line that reaches it."""

    name: str
    cli: str

    @classmethod
    def of(cls, client: AbstractConnection) -> "Endpoint":
        if path := getattr(client, "path", None):
            return cls(path, shlex.join(["redis-cli", "-s", path]))
        host, port = getattr(client, "host", "localhost"), getattr(client, "port", 6379)
        tls = ["--tls"] if isinstance(client, SSLConnection) else []
        return cls(named((host, port)), shlex.join(["redis-cli", "-h", host, "-p", str(port), *tls]))


class Position(NamedTuple):
    """A point in a primary's replication stream. `history` is Redis's replication id."""

    history: str
    offset: int


class Replica(Struct, frozen=True):
    """A replica in a Cluster, as its primary sees it."""

    id: str
    address: Address
    has_failed: bool
    """Whether most primaries agree that it has failed. One primary's suspicion (`fail?`) isn't enough."""
    is_barred: bool
    """Whether it is set never to take over by itself."""


class ServerInfo(Struct, frozen=True, kw_only=True):
    """What a server reports about itself. A field is None or empty if the server won't report it."""

    version: str
    is_primary: bool
    in_cluster: bool
    eviction_policy: str
    has_aof: bool | None
    """Whether it keeps an append-only file."""
    syncs_each_write: bool | None
    has_waitaof: bool
    """Whether it can be asked to sync its append-only file. That is tried only where it may be needed."""
    needs_full_coverage: bool
    """Whether its whole Cluster stops when one primary is down."""
    elects_any_replica: bool
    """Whether its Cluster lets a replica take over however long it has been out of touch."""
    position: Position
    previous_history: str
    """On a promoted replica, the `history` of the primary that it replaced."""
    attached: int
    """How many replicas have finished their first copy, and are still connected."""
    distinct: int
    """How many different addresses the attached replicas have."""
    answering: int
    """How many attached replicas it has heard from in the last second or two."""
    answers_role: bool
    replicas: tuple[Replica, ...] | None
    """Every replica that its Cluster knows of, connected or not."""
    has_failed_peer: bool
    """Whether any server of its Cluster has failed."""


async def inspect(send: Send) -> ServerInfo:
    hello, role, info_text, config, nodes = await _ask(
        send, ("HELLO", 2), ("ROLE",), ("INFO",), ("CONFIG", "GET", *_SETTINGS), ("CLUSTER", "NODES")
    )
    handshake.check_hello(hello)
    greeting, info, settings = fields(hello), info_fields(info_text), fields(config)
    if info.get("loading") == "1":  # while loading, Redis wrongly reports that it has no append-only file
        raise Unavailable("Redis is loading its data")
    has_aof, syncs_each_write = _append_only_file(info, settings)
    has_waitaof = False
    if syncs_each_write is None:
        [synced] = await send([pack(("WAITAOF", 1, 0, 1))])
        has_waitaof = isinstance(synced, list)
        has_aof = False if "appendonly is disabled" in str(synced) else has_waitaof or has_aof
    links = await _links(send, info, role)
    return ServerInfo(
        version=info.get("redis_version") or greeting.get("version", ""),
        is_primary=(info.get("role") or greeting.get("role", "master")) == "master",
        in_cluster=greeting.get("mode") == "cluster" or info.get("cluster_enabled") == "1",
        eviction_policy=info.get("maxmemory_policy") or settings.get("maxmemory-policy", ""),
        has_aof=has_aof,
        syncs_each_write=syncs_each_write,
        has_waitaof=has_waitaof,
        needs_full_coverage=bool(nodes) and settings.get("cluster-require-full-coverage") == "yes",
        elects_any_replica=bool(nodes) and settings.get("cluster-replica-validity-factor") == "0",
        position=Position(info.get("master_replid", ""), int(info.get("master_repl_offset", 0))),
        previous_history=info.get("master_replid2", ""),
        attached=len(links),
        distinct=len({address for address, _ in links}),
        answering=sum(lag_s <= 1 for _, lag_s in links),
        answers_role=role is not None,
        replicas=replicas_in(nodes) if nodes else None,
        has_failed_peer=bool(nodes) and any("fail" in flags for _, _, flags, _ in _members(nodes)),
    )


def replicas_in(nodes: bytes, primary: str | None = None) -> tuple[Replica, ...]:
    """A primary's replicas by a reply to CLUSTER NODES; by default, those of the server that gave it."""
    members = _members(nodes)
    primary = primary or next(id for id, _, flags, _ in members if "myself" in flags)
    return tuple(
        Replica(id, address, has_failed="fail" in flags, is_barred="nofailover" in flags)
        for id, address, flags, follows in members
        # A replica that lost its disk rejoins under a new id. Its old `noaddr` entry is never marked failed.
        if follows == primary and "noaddr" not in flags
    )


def named(address: Address) -> str:
    return f"{address[0]}:{address[1]}"


def fields(reply: list[Any] | None) -> dict[str, str]:
    """The texts in a reply that alternates names and values."""
    pairs = zip(reply[::2], reply[1::2], strict=True) if reply else ()
    return {name.decode(): value.decode() for name, value in pairs if isinstance(value, bytes)}


def info_fields(report: bytes | None) -> dict[str, str]:
    lines = (report or b"").decode(errors="replace").splitlines()
    return dict(line.split(":", 1) for line in lines if ":" in line)


async def _ask(send: Send, *commands: tuple[Argument, ...]) -> list[Any]:
    """Each command's reply, or None if the server denies it or doesn't know it."""
    replies = await send(list(map(pack, commands)))
    for reply in replies:
        if isinstance(reply, ResponseError) and str(reply).startswith("BUSY"):
            raise Unavailable(str(reply))
    return [None if isinstance(reply, ResponseError) else reply for reply in replies]


def _append_only_file(info: dict[str, str], settings: dict[str, str]) -> tuple[bool | None, bool | None]:
    """Whether the server keeps an append-only file, and whether it syncs each write before replying."""
    is_on = {"1": True, "yes": True, "0": False, "no": False}.get(
        info.get("aof_enabled") or settings.get("appendonly", "")
    )
    if is_on is False or _may_be_creating_file(info, settings):
        return False, False
    if "appendfsync" not in settings:
        return is_on, None
    return is_on, settings["appendfsync"] == "always" and settings.get("no-appendfsync-on-rewrite") != "yes"


def _may_be_creating_file(info: dict[str, str], settings: dict[str, str]) -> bool:
    """True if a newly enabled append-only file may not exist yet, since Redis must first write all its data.

    INFO looks the same during the first routine rewrite of a file that began empty. Only the size tells
    them apart, since a routine rewrite waits until the file has grown.
    """
    if (info.get("aof_rewrite_in_progress"), info.get("aof_base_size")) != ("1", "0"):
        return False
    routine_bytes = int(settings.get("auto-aof-rewrite-min-size", _USUAL_REWRITE_BYTES))
    return int(info.get("aof_current_size", 0)) <= routine_bytes


async def _links(send: Send, info: dict[str, str], role: list[Any] | None) -> list[tuple[object, int]]:
    """Each attached replica's address, and the seconds since it last answered, as far as they can be had."""
    if "connected_slaves" in info:
        lines = (info.get(f"slave{number}", "") for number in range(int(info["connected_slaves"])))
        replicas = (dict(part.partition("=")[::2] for part in line.split(",")) for line in lines)
        online = (one for one in replicas if one.get("state") == "online")
        return [((one.get("ip"), one.get("port")), int(one.get("lag", 0))) for one in online]
    if role:
        return [(at, 0) for at in {(host, port) for host, port, _ in role[2]}] if role[0] == b"master" else []
    [count] = await _ask(send, ("WAIT", _MORE_REPLICAS_THAN_ANY, _ROLL_CALL_MS))
    return [(number, 0) for number in range(count or 0)]


def _members(nodes: bytes) -> list[tuple[str, Address, list[str], str]]:
    """Each member's id, address and flags, and the id of the primary that it follows."""
    members = []
    for id, address, flags, follows, *_rest in map(str.split, nodes.decode().splitlines()):
        host, _, port = address.partition("@")[0].rpartition(":")
        members.append((id, (host, int(port)), flags.split(","), follows))
    return members
