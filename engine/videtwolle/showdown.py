"""Who wins: the Encounter in white, then the Conflict of green against red."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from msgspec import Struct

from engine.videtwolle.cards import Colour, key


class Reason(StrEnum):
    NO_WHITE = "no_white"
    ONLY_WHITE = "only_white"
    DOMINATE_TIED = "dominate_tied"
    CHALLENGER_TIED = "challenger_tied"
    DOMINATE_DEFENDED = "dominate_defended"
    CHALLENGER_PREVAILED = "challenger_prevailed"
    CONFLICT_TIED = "conflict_tied"


class Outcome(Struct, frozen=True):
    """Who won a showdown, and why."""

    reason: Reason
    winner: int | None = None
    """A seat, or null if the Escrow rolls over."""
    dominate: int | None = None
    """The seat that is strongest in white, or null if there is no one such."""
    challenger: int | None = None
    """The seat that is second in white, or null if there was no Conflict."""

    @property
    def winners(self) -> tuple[int, ...]:
        return () if self.winner is None else (self.winner,)


def encounter(hands: Mapping[int, Sequence[str]]) -> Outcome:
    white = {seat: key(hand, Colour.WHITE) for seat, hand in hands.items()}
    holders = sorted((seat for seat in hands if white[seat].total), key=white.__getitem__, reverse=True)
    match holders:
        case []:
            return Outcome(Reason.NO_WHITE)
        case [only]:
            return Outcome(Reason.ONLY_WHITE, winner=only, dominate=only)
        case [first, second, *_] if white[first] == white[second]:
            return Outcome(Reason.DOMINATE_TIED)
        case [first, second, third, *_] if white[second] == white[third]:
            return Outcome(Reason.CHALLENGER_TIED, winner=first, dominate=first)
    return conflict(hands, dominate=holders[0], challenger=holders[1])


def conflict(hands: Mapping[int, Sequence[str]], dominate: int, challenger: int) -> Outcome:
    defence = key(hands[dominate], Colour.GREEN)
    attack = key(hands[challenger], Colour.RED)
    if defence > attack:
        return Outcome(Reason.DOMINATE_DEFENDED, dominate, dominate, challenger)
    if attack > defence:
        return Outcome(Reason.CHALLENGER_PREVAILED, challenger, dominate, challenger)
    return Outcome(Reason.CONFLICT_TIED, None, dominate, challenger)
