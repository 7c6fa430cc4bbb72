"""A wallet at one moment."""

from typing import Any, Literal

from msgspec import Struct

from engine.messages import Fact

Payment = Literal["prize", "refund"]
"""What a tournament sends to a wallet."""

TOURNAMENT = "tournament:"
"""Goes before a tournament's id in `sittings`."""


class Outbound(Fact, frozen=True):
    """A buy-in that its table hasn't answered yet. It keeps `command`, so any process can send it again."""

    table: str
    amount: int
    command: dict[str, Any]
    takes_seat: bool
    sent_at: int
    tournament: bool = False


class Wallet(Struct, frozen=True):
    """The state that a wallet's events fold into."""

    id: str
    logged_name: str
    """The name that an earlier release logged, if any. A name now lives in the player's account."""
    token_hash: str | None
    created_at: int
    seq: int
    at: int
    stated_seq: int
    balance: int = 0
    outbox: dict[str, Outbound] = {}
    sittings: dict[str, int] = {}
    """Seats taken less seats vacated, by table. News of the two may arrive in either order."""
    sponsor: str | None = None
    """For a bot's wallet, the id of the host who added the bot."""
    claimed_at: int | None = None
    version: int = 1
    banned: bool = False
    banned_until: int | None = None
    """When the ban ends by itself, if ever."""
    is_ban_pending: bool = False
    """Whether a worker has yet to take the banned player out of their tables and tournaments."""
    automated: bool = False
    """Whether its owner has declared it a bot. The house's own bots have a `sponsor` instead."""
    former_names: tuple[str, ...] = ()
    """The former names that an earlier release logged: the first, and the latest few."""
    may_expire: bool = False
    """Whether this is a guest who has never played, and who expires if they stay away."""
    expired: bool = False
    """Whether the account has ended, because a guest stayed away or by erasure. Nobody can sign in to it."""
    erased: bool = False
    is_erasure_pending: bool = False
    """Whether a worker has yet to finish the erasure."""

    @property
    def tables(self) -> list[str]:
        return sorted(
            id for id, count in self.sittings.items() if count > 0 and not id.startswith(TOURNAMENT)
        )

    @property
    def tournaments(self) -> list[str]:
        held = (id for id, count in self.sittings.items() if count > 0 and id.startswith(TOURNAMENT))
        return sorted(id.removeprefix(TOURNAMENT) for id in held)
