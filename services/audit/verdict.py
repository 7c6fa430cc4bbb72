"""What verifying a log found."""

from msgspec import Struct

from events.record import Head


class Freshness(Struct):
    """In how many of a player's judged `games` their entropy was set after the seed was committed to."""

    player: str
    name: str
    games: int = 0
    fresh: int = 0


class Verdict(Struct):
    """`seq` is the first bad record. From `judged_from` to `judged_through`, the rules gave every record.

    Past that, up to `head`, a game was still running and its secrets were sealed, so only the chain and
    the seals that were open could be checked.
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
