"""What verifying a log found."""

from msgspec import Struct

from events.log.record import Head


class Freshness(Struct):
    """How one player's entropy went into the deals of the `games` that were checked. Each field counts games.

    `fresh`: it was added after the service committed to its seed. `revealed` and `missed`: the player did or
    didn't reveal it when asked. `last`: nobody revealed, and this player's entropy was added last.
    """

    player: str
    name: str
    games: int = 0
    fresh: int = 0
    revealed: int = 0
    missed: int = 0
    last: int = 0


class Deal(Struct, frozen=True):
    """Whose reveals went into one game, and who withheld one, as players' ids.

    With no reveal, `last` is whose entropy came last, or null if the service's seed did.
    """

    game: int
    revealed: list[str]
    missed: list[str]
    last: str | None


class InJournal(Struct, frozen=True):
    """Record `seq`, which settled a `game` or ended a tournament, is entry `position` of a journal.

    The service signed for that journal, named `origin`, when it had `size` entries.
    """

    table: str
    game: int | None
    seq: int
    position: int
    origin: str
    size: int


class Verdict(Struct):
    """The result of verifying a log.

    `seq` is the first bad record. From `judged_from` to `judged_through`, the rules gave every record.

    Past that, up to `head`, a game was still running and its secrets were sealed, so only the chain and the
    seals that were open could be checked.

    The log is `signed` if the service's key vouches for all of it. There is `proof` of a fault if the
    service's own signatures show it. `set_aside` says why each receipt or proof couldn't be used.

    `restores` counts the times that the log says it was restored from a backup. Each replaced a seed.
    """

    ok: bool = True
    seq: int | None = None
    reason: str | None = None
    judged_through: int = 0
    judged_from: int = 1
    table: str | None = None
    head: Head | None = None
    games: int = 0
    games_without_fresh_entropy: int = 0
    entropy: list[Freshness] = []
    time_outs: int = 0
    clocks_extended: int = 0
    games_without_reveals: int = 0
    deals: list[Deal] = []
    signed: bool = False
    proof: bool = False
    restores: int = 0
    set_aside: list[str] = []
    journal: list[InJournal] = []

    def set_fault(self, seq: int, reason: str) -> None:
        self.ok, self.seq, self.reason = False, seq, reason
        self.judged_through = max(0, min(self.judged_through, seq - 1))
