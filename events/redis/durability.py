"""The rule for acknowledging a write: no single failure of Redis may lose it."""

import re
from collections.abc import Iterator

from msgspec import Struct

from events.redis.connection import Unavailable
from events.redis.inspection import ServerInfo

HALF_RESTORED = "a restore into this Redis hasn't finished. Wait for it, or run `croupier restore` again"

_OLDEST = (7, 0)
_OLDEST_FOR_A_CLUSTER = (7, 2, 4)  # the first that clears `owner_not_claiming_slot` on a failover


class Durability(Struct, frozen=True):
    """What the operator asks for. The defaults lose nothing."""

    replicas: int | None = None
    """How many replicas must confirm a write, at least. With 0, no replica is waited for."""
    allows_loss: bool = False
    """Whether to use a Redis that could lose acknowledged writes."""
    is_restoring: bool = False
    """Whether to use a Redis that holds an unfinished restore, as only the restore itself may."""


class Unsafe(Unavailable):
    """Redis is set up so that it could lose what it is given. The message says how to mend that."""


class Confirmation(Struct, frozen=True):
    """What must happen to a write before it is acknowledged."""

    replicas: int = 0
    """This many replicas must have it."""
    sync: bool = False
    """Whether Redis must be asked to sync the write to disk, because it may not do so by itself."""


def confirmation(server: ServerInfo, promotable: int, wanted: Durability, cli: str) -> Confirmation:
    """How to confirm writes to a primary whose place `promotable` replicas could take. May raise `Unsafe`.

    `cli` is the command that reaches this server, such as `redis-cli -h 10.0.0.5 -p 6379`.
    """
    if _is_older(server, _OLDEST):
        raise Unsafe(f"Redis {server.version} is too old. Croupier needs Redis 7 or later, or Valkey")
    replicas = 0 if wanted.replicas == 0 else max(promotable, wanted.replicas or 0)
    if wanted.allows_loss:
        return Confirmation(replicas)
    if risk := risk_of_loss(server, is_replicated=bool(replicas and promotable), cli=cli):
        # A primary that lacks a replica only because a server has failed is an outage, not a bad set-up.
        is_outage = server.has_failed_peer and not risk_of_loss(server, is_replicated=True, cli=cli)
        advice = "To run on it anyway, and risk losing data, set CROUPIER_ALLOW_DATA_LOSS=on"
        raise (Unavailable if is_outage else Unsafe)(f"{risk}. {advice}")
    return Confirmation(replicas, sync=server.has_waitaof and not replicas)


def risk_of_loss(server: ServerInfo, *, is_replicated: bool, cli: str) -> str | None:
    """How this server could lose an acknowledged write, and the one command that mends it."""
    if server.in_cluster and _is_older(server, _OLDEST_FOR_A_CLUSTER):
        return (
            f"Redis {server.version} is too old for a Cluster: a failover can make it delete a shard that has"
            " moved. Upgrade to Redis 7.2.4 or later"
        )
    risks, settings = [], []
    if server.eviction_policy not in ("", "noeviction"):
        risks.append(f"may evict tables and wallets, since its maxmemory-policy is {server.eviction_policy}")
        settings.append("maxmemory-policy noeviction")
    if False in (server.has_aof, server.syncs_each_write) and not is_replicated:
        risks.append("has neither an append-only file that is synced at each write, nor a replica")
        settings.append("appendonly yes appendfsync always no-appendfsync-on-rewrite no")
    if not risks:
        return None
    command = f"{cli} CONFIG SET {' '.join(settings)}"
    return f"Redis {', and '.join(risks)}. Run `{command}`, and put the same in its configuration"


def cautions(
    server: ServerInfo, confirming: Confirmation, wanted: Durability, cli: str
) -> Iterator[tuple[str, str]]:
    """Yields warnings about a server that is safe enough to use: a log event's name, and advice."""
    known = {
        "version": server.version,
        "maxmemory-policy": server.eviction_policy,
        "appendonly": server.has_aof is not None,
        "appendfsync": server.syncs_each_write is not None or server.has_aof is False,
    }
    if unknown := ", ".join(name for name, is_known in known.items() if not is_known):
        advice = "Allow INFO and CONFIG GET, or check yourself."
        yield "redis_unchecked", f"Redis won't tell its {unknown}. {advice}"
    if risk := risk_of_loss(server, is_replicated=bool(confirming.replicas), cli=cli):
        yield "redis_may_lose_data", f"{risk}."
    elif server.attached and wanted.replicas == 0:
        yield "redis_may_lose_data", "A failover may lose acknowledged moves, since CROUPIER_REPLICAS is 0."
    elif False in (server.has_aof, server.syncs_each_write):
        advice = (
            "Only its replicas keep this primary's writes safe. Play stops if it is left with none, and if it"
            " restarts with older data before it is replaced, they will copy that."
        )
        yield "redis_unsynced", f"{advice} Run `{cli} CONFIG SET appendonly yes appendfsync always`."
    if server.elects_any_replica:
        advice = "A replica that restarts may take over with old data, before Croupier can bar it."
        yield "redis_elects_any_replica", f"{advice} Set cluster-replica-validity-factor back to 10."
    if server.needs_full_coverage:
        advice = "If one primary is lost with its replicas, the whole Cluster will stop."
        yield "redis_needs_every_shard", f"{advice} Set cluster-require-full-coverage to no on every server."


def _is_older(server: ServerInfo, than: tuple[int, ...]) -> bool:
    return bool(server.version) and tuple(map(int, re.findall(r"\d+", server.version))) < than
