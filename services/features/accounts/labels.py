"""Looks up what players are called, to show them. A node caches each label until its change is announced."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress

from engine.messages import OPERATOR
from engine.table import labels
from engine.table.labels import Label, Labels
from engine.wallet import Wallet
from events.redis.connection import Unavailable
from events.redis.keys import SHARDS, Shard
from events.store.lru import Lru
from events.store.omissions import Omissions
from services.features.accounts import directory
from services.features.accounts.directory import Identity
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context

_MOST_CACHED = 100_000
_PATIENCE_S = 1.0  # for one shard of a Cluster, since a move may be waiting to be sent


class LabelCache:
    """A node's labels. It keeps none while it can't hear of changes."""

    def __init__(self, context: Context) -> None:
        self.generation = 0
        """Goes up whenever any label may have changed."""
        self._context = context
        self._followers: set[Callable[[str | None], None]] = set()
        self._found: Lru[str, tuple[Label | None]] = Lru(_MOST_CACHED)
        for shard in SHARDS:
            context.pubsub.listen(directory.key(shard), self.forget)

    def forget(self, player: bytes | None) -> None:
        """Forgets a player's label, or with None every label."""
        self.generation += 1
        if player is None:
            self._found = Lru(_MOST_CACHED)
        else:
            self._found.remove(player.decode())
        id = None if player is None else player.decode()
        for follower in self._followers:
            follower(id)

    @contextmanager
    def following(self, on_change: Callable[[str | None], None]) -> Iterator[None]:
        """Calls back with the id of each player whose label may have changed, or with None for anyone's."""
        self._followers.add(on_change)
        try:
            yield
        finally:
            self._followers.remove(on_change)

    def at_hand(self, ids: Iterable[str]) -> tuple[dict[str, Label], list[str]]:
        """The labels that are cached, and the ids that aren't."""
        found, missing = {}, []
        for id in ids:
            if (entry := self._found.get(id)) is None or not self._can_hear(id):
                missing.append(id)
            elif entry[0]:
                found[id] = entry[0]
        return found, missing

    async def read(self, ids: Iterable[str]) -> tuple[dict[str, Label], list[str]]:
        """The labels that could be read, and the ids of those whose shard didn't answer."""
        found, missing = self.at_hand(ids)
        if not missing:
            return found, missing
        database, generation = self._context.database, self.generation
        by_shard = directory.by_shard(missing)
        answers: dict[Shard, list[Identity | None]] = {}
        with suppress(Unavailable):
            answers = await Omissions(database).from_each(
                lambda shard: directory.read_in(database, shard, by_shard[shard]),
                list(by_shard),
                _PATIENCE_S if len(database.groups(SHARDS)) > 1 else None,
            )
        for shard, identities in answers.items():
            for id, identity in zip(by_shard.pop(shard), identities, strict=True):
                if label := identity and identity.label(id):
                    found[id] = label
                if generation == self.generation:  # or the answer may be older than a change
                    self._found.put(id, (label or None,))
        return found, [id for unread in by_shard.values() for id in unread]

    def _can_hear(self, player: str) -> bool:
        return self._context.pubsub.is_listening(WALLETS.stream(player).shard)


def unread(player: str) -> Label:
    """The label of someone whose own can't be read. They may be erased, so no log's name is shown instead."""
    return Label(labels.unnamed(player), is_erased=True)


async def of(context: Context, ids: Collection[str]) -> Labels:
    """These players' labels. It never fails: a player whose shard is down is shown by their id."""
    found, missing = await context.shared(LabelCache).read(ids)
    return Labels(found | {id: unread(id) for id in missing})


async def with_operator(context: Context, ids: Iterable[str]) -> Labels:
    """Like `of`, where one of the ids may be the operator's."""
    return Labels({**(await of(context, set(ids) - {OPERATOR})).by_id, OPERATOR: Label("Operator")})


async def name_of(context: Context, player: str, logged: str = "") -> str:
    """One player's name. It raises if their shard is down."""
    found, missing = await context.shared(LabelCache).read([player])
    return (await directory.labels_of(context.database, missing) if missing else Labels(found)).name(
        player, logged
    )


async def name_of_wallet(context: Context, wallet: Wallet) -> str:
    return await name_of(context, wallet.id, wallet.logged_name if wallet.sponsor else "")


def note_change(context: Context, player: str) -> None:
    """Call this after changing an identity, so that this node's own reply needn't wait to hear of it."""
    context.shared(LabelCache).forget(player.encode())
