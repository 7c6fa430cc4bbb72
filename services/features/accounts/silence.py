"""A silenced player may play, but may put no words in front of anyone. All such text is refused here."""

from engine.messages import OPERATOR, Forbidden
from events.store.lru import Lru
from services.features.accounts import accounts, directory, labels
from services.features.accounts.labels import LabelCache
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context

_MOST_CACHED = 100_000


class _Speakers:
    """The players whom a node knows not to be silenced, so that a move with text needs no read of Redis.

    A silence is announced as a change of label. So an entry holds only for the labels' `generation` in it.
    """

    def __init__(self, _: Context) -> None:
        self.generations: Lru[str, int] = Lru(_MOST_CACHED)


async def is_silenced(context: Context, player: str) -> bool:
    if player == OPERATOR:
        return False
    known, generation = context.shared(_Speakers).generations, context.shared(LabelCache).generation
    if known.get(player) == generation and context.pubsub.is_listening(WALLETS.stream(player).shard):
        return False
    if (await accounts.of(context, player).read()).silenced:
        return True
    known.put(player, generation)
    return False


async def require_voice(context: Context, player: str, act: str) -> None:
    """Refuses a silenced player. `act` completes "so you can't", as in "chat"."""
    if await is_silenced(context, player):
        raise refusal(act)


def refusal(act: str) -> Forbidden:
    return Forbidden("silenced", f"You have been silenced, so you can't {act}.")


async def set_silenced(context: Context, player: str, silenced: bool) -> None:
    await accounts.set_silenced(context, player, silenced)
    labels.note_change(context, player)
    shard = WALLETS.stream(player).shard
    # Unlike `channels.announce`, this raises on failure, so that the caller knows to try again.
    await context.database.call(shard, "SPUBLISH", directory.key(shard), player)
