"""Runs every test on the scratch database's games."""

import sqlite3
from typing import NamedTuple

from services.features.integrity.findings import one_sided, reveals, shuffles
from services.features.integrity.findings.finding import Finding, Screened


class Screening(NamedTuple):
    kinds: list[Screened]
    decks: list[shuffles.TestedDeck]

    @property
    def findings(self) -> list[Finding]:
        """Those of all kinds, the strongest evidence first."""
        return sorted((one for kind in self.kinds for one in kind.findings), key=lambda one: one.p_value)


def screen(scratch: sqlite3.Connection, since: int) -> Screening:
    of_shuffles, decks = shuffles.screen(scratch)
    return Screening([*one_sided.screen(scratch, since), reveals.screen(scratch), of_shuffles], decks)
