"""The tables where a player was lately named Dealer. A Dealer has no seat, so their wallet doesn't know."""

from engine.table.settings import DAY_MS
from events.store.documents import Document
from services.platform.commit import usage
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context

_MOST_KEPT = 100
_KEPT_MS = 90 * DAY_MS


def tables_of(context: Context, player: str) -> Document[tuple[str, ...]]:
    """Their ids. The player may no longer be the Dealer at some."""
    return Document(context.database, WALLETS.stream(player).beside("dealing"), tuple[str, ...], (), _KEPT_MS)


async def note(context: Context, player: str, table: str) -> None:
    """Call this before naming the Dealer, so that it is known whichever process dies."""
    usage.charge(len(table))
    await tables_of(context, player).update(
        lambda found: (*(one for one in found if one != table), table)[-_MOST_KEPT:]
    )
