"""Versions of a tournament's rules. A tournament keeps, for life, the one in its record 1.

As with a table's rules, each difference is a field of `Ruleset`, and a released entry never changes.
"""

from msgspec import Struct

from engine.messages import UnknownVersion


class Ruleset(Struct, frozen=True):
    """One version of a tournament's rules, as the values in which versions may differ."""

    version: int
    dates_transfers: bool = False
    """Whether a transfer's id includes its time from the start, with no need for `date_transfers`."""
    expects_commitments: bool = False
    """Whether it notes who commits to entropy, so that a match's first deal can wait for them."""


RULESETS = {
    1: Ruleset(version=1),
    2: Ruleset(version=2, dates_transfers=True, expects_commitments=True),
}


def newest() -> Ruleset:
    """The rules that a new tournament gets."""
    return RULESETS[max(RULESETS)]


def ruleset(version: int) -> Ruleset:
    if version not in RULESETS:
        raise UnknownVersion(f"tournament version {version} is unknown to this version of Croupier")
    return RULESETS[version]
