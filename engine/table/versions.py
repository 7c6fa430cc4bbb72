"""Versions of the table's rules. A table keeps, for life, the one in its record 1.

To change how new tables behave, add a field to `Ruleset` and a version to `RULESETS`. The rules read that
field from `table.ruleset`, and never compare version numbers. A released entry never changes.
"""

from msgspec import Struct
from msgspec.structs import replace

from engine.messages import UnknownVersion

FORMATS = (1,)
"""The versions of the records' format that this code reads. It writes the last."""


class Ruleset(Struct, frozen=True):
    """One version of the table's rules, as the values in which versions may differ."""

    version: int
    asides_per_hand: int
    """How many commands other than moves a player may send between two deals."""
    most_unattended_timeouts: int | None = None
    """How many time-outs, with no move by a person, close a table that was made under limits."""
    pause_stops_extensions: bool = False
    """Whether an outage during a pause leaves the Dealer's deadline alone, as resuming extends it anyway."""
    asides_renew_ms: int | None = None
    """How long until `asides_per_hand` resets, if nothing is dealt meanwhile."""
    unbudgeted: tuple[str, ...] = ()
    """Commands that don't count toward `asides_per_hand`, since each only undoes one that did."""
    idle_spares_turns: bool = False
    """Whether each player has their whole turn, however long the table has been idle."""
    empty_ms: int | None = None
    """How soon a table with no person seated closes."""
    keeps_maker: bool = False
    """Whether whoever made the table is its host again when no person is seated."""
    host_gone_ms: int | None = None
    """How long those who sit wait for a host with no seat, before any of them may deal the first game."""
    most_barred: int = 0
    """How many kicked players the table remembers, and keeps from sitting again."""
    most_places: int = 0
    """How many players' seats and leads the table remembers, so that leaving gains no position."""
    merges_proposals: bool = False
    """Whether proposals that add to one list are all adopted, and of two that clash only the first."""
    dates_transfers: bool = False
    """Whether a transfer's id includes its time from the start, with no need for `date_transfers`."""
    flags_in_names: bool = False
    """Whether a Dealer, card or object may be named with a flag that is spelled in tags, as Wales's is."""
    may_be_named_after_players: bool = True
    """Whether the service may have made the table's name from its players' names, as in `Ann v Bob`."""
    takes_open_entropy: bool = True
    """Whether a log may hold `set_entropy`, or a `sit` with `entropy`."""
    default_reveal_ms: int = 3000
    """How long a locked deal waits for reveals, unless the table's settings say."""
    commitment_wait_ms: int | None = None
    """How long a match's first deal, or the first after a restore, waits for expected commitments."""
    checks_the_game: bool = False
    """Whether the table raises `GameFault` for an invalid charge, event or ending by the game."""
    records_places: bool = False
    """Whether a result has places, scores, teams, unequal shares and absentees, and a match goes by them."""
    strips_moves: bool = False
    """Whether a move reaches the game without its `id` and `turn`, and so equals the one that was listed."""
    awaits_first_moves: bool = False
    """Whether the table plays for a seat that forfeits a match, until each of the others has moved or
    forfeited, and then ends the game if only one side is left."""
    takes_agreements: bool = False
    """Whether players can accept a proposal, which holds the next game only until they have answered it, and
    can agree to pause a slow game."""
    dealer_may_resign: bool = False
    """Whether the Dealer can step down, as an erased player must."""


RULESETS = {
    1: Ruleset(version=1, asides_per_hand=30),
    2: Ruleset(
        version=2,
        asides_per_hand=30,
        most_unattended_timeouts=500,
        pause_stops_extensions=True,
        asides_renew_ms=10 * 60_000,
        unbudgeted=("sit_in", "kick"),
        idle_spares_turns=True,
        empty_ms=15 * 60_000,
        keeps_maker=True,
        host_gone_ms=60_000,
        most_barred=100,
        most_places=24,
        merges_proposals=True,
    ),
}
RULESETS[3] = replace(
    RULESETS[2],
    version=3,
    dates_transfers=True,
    flags_in_names=True,
    may_be_named_after_players=False,
    takes_open_entropy=False,
    default_reveal_ms=10_000,
    commitment_wait_ms=30_000,
    checks_the_game=True,
    records_places=True,
    strips_moves=True,
    awaits_first_moves=True,
    takes_agreements=True,
    dealer_may_resign=True,
)


def newest() -> Ruleset:
    """The rules that a new table gets."""
    return RULESETS[max(RULESETS)]


def ruleset(version: int) -> Ruleset:
    if version not in RULESETS:
        raise UnknownVersion(f"version {version} of the table rules is unknown to this version of Croupier")
    return RULESETS[version]


def require_format(version: int) -> None:
    if version not in FORMATS:
        raise UnknownVersion(f"format version {version} is unknown to this version of Croupier")
