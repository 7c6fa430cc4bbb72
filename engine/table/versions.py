"""Versions of the table's rules. A table keeps, for life, the one in its record 1.

To change how new tables behave, add a field to `Ruleset` and a version to `RULESETS`. The rules read that
field from `table.ruleset`, and never compare version numbers. A released entry never changes.
"""

from msgspec import Struct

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
    """Whether the Dealer is owed nothing for an outage during a pause, which gives that time back itself."""


RULESETS = {
    1: Ruleset(version=1, asides_per_hand=30),
    2: Ruleset(version=2, asides_per_hand=30, most_unattended_timeouts=500, pause_stops_extensions=True),
}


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
