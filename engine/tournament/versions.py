"""Versions of a tournament's rules. A tournament keeps, for life, the one in its record 1.

As with a table's rules, each difference is a field of `Ruleset`, and a released entry never changes.
"""

from msgspec import UNSET, Struct, UnsetType

from engine.messages import UnknownVersion


class Ruleset(Struct, frozen=True):
    """One version of a tournament's rules, as the values in which versions may differ."""

    version: int
    dates_transfers: bool = False
    """Whether a transfer's id includes its time from the start, with no need for `date_transfers`."""
    expects_commitments: bool = False
    """Whether it notes who commits to entropy, so that a match's first deal can wait for them."""
    has_teams: bool = False
    """Whether a game's teams enter, advance and are paid as teams."""
    keeps_start_time: bool = False
    """Whether the host is refused a start before `starts_at`."""
    extra_games: int | UnsetType = UNSET
    """How many games a match may add by default, to settle a draw or replace a voided game."""
    records_outcomes: bool = False
    """Whether a match's result says who played and how they fared, and goes by that."""
    pays_only_for_play: bool = False
    """Whether those who never played come last, and win nothing."""
    counts_unplayed_rounds: bool = False
    """Whether a Swiss has all its rounds, and counts the unplayed ones in Buchholz as FIDE does."""
    keeps_earned_places: bool = False
    """Whether a withdrawal leaves the results that were played before it as they are."""
    tells_of_withdrawals: bool = False
    """Whether a worker sees to it that a withdrawn player leaves their table."""


RULESETS = {
    1: Ruleset(version=1),
    2: Ruleset(
        version=2,
        dates_transfers=True,
        expects_commitments=True,
        has_teams=True,
        keeps_start_time=True,
        extra_games=3,
        records_outcomes=True,
        pays_only_for_play=True,
        counts_unplayed_rounds=True,
        keeps_earned_places=True,
        tells_of_withdrawals=True,
    ),
}


def newest() -> Ruleset:
    """The rules that a new tournament gets."""
    return RULESETS[max(RULESETS)]


def ruleset(version: int) -> Ruleset:
    if version not in RULESETS:
        raise UnknownVersion(f"tournament version {version} is unknown to this version of Croupier")
    return RULESETS[version]
