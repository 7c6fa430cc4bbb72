"""Judges one transfer from its legs: it is sent, answered at the other end, then concluded, once each.

A transfer that has been mended is judged only by its sums: the wallet must agree with the other end.
"""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from services.features.wallets.ledger.accounts import Leg, Step
from services.platform.commit.wallets import WALLETS

_ANSWERS = ("credited", "rejected")
_CONCLUSIONS = ("confirmed", "refunded")
_SIGN: dict[Step, int] = {"sent": -1, "credited": 1, "refunded": 1, "mended": 1}
"""Whether a step takes ISK from its stream or adds ISK to it. The other steps move none."""


class Route(NamedTuple):
    """One transfer. Its id alone isn't enough, since a table that has lost records may use an id again."""

    transfer: str
    wallet: str
    peer: str
    """The table or tournament."""

    @classmethod
    def of(cls, leg: Leg) -> "Route":
        if leg.stream.startswith(f"{WALLETS.name}:"):
            return cls(leg.transfer, leg.stream, leg.peer)
        return cls(leg.transfer, leg.peer, leg.stream)

    @property
    def ends(self) -> tuple[str, str]:
        return self.wallet, self.peer


class Shortfall(NamedTuple):
    """The ISK and the seats that a wallet must gain in order to agree with a transfer's other end."""

    isk: int
    seats: int


def shortfall(legs: Sequence[Leg]) -> Shortfall:
    wallet = Route.of(legs[0]).wallet
    return Shortfall(
        isk=-sum(_SIGN.get(leg.step, 0) * leg.amount for leg in legs),
        seats=sum(-leg.seats if leg.stream == wallet else leg.seats for leg in legs),
    )


def _repairs(legs: Sequence[Leg]) -> list[Leg]:
    return [leg for leg in legs if leg.step == "mended"]


def _stages(legs: Sequence[Leg]) -> tuple[list[Leg], list[Leg], list[Leg]]:
    return (
        [leg for leg in legs if leg.step == "sent"],
        [leg for leg in legs if leg.step in _ANSWERS],
        [leg for leg in legs if leg.step in _CONCLUSIONS],
    )


def is_settled(legs: Sequence[Leg]) -> bool:
    return all(_stages(legs)) and not _repairs(legs) and not any(faults(legs))


def awaited(legs: Sequence[Leg]) -> set[str]:
    """The streams to read further, because they should hold an earlier step that these legs lack."""
    if _repairs(legs):
        return set(Route.of(legs[0]).ends) if any(shortfall(legs)) else set()
    sends, answers, conclusions = _stages(legs)
    return {leg.peer for leg in ([] if sends else answers) + ([] if answers else conclusions)}


def in_transit(legs: Sequence[Leg]) -> int:
    """The ISK that these legs leave in transit. A rejected buy-in is in transit until its refund."""
    if any(leg.step in ("credited", "mended", *_CONCLUSIONS) for leg in legs):
        return 0
    return sum(leg.amount for leg in legs if leg.step == "sent")


def faults(legs: Sequence[Leg], absent: Container[str] = ()) -> Iterator[tuple[Leg, str]]:
    """Each leg that is wrong, and how. `absent` holds the streams that are known not to exist."""
    if repairs := _repairs(legs):
        if any(off := shortfall(legs)):
            by = f"{-off.isk:+} ISK and {-off.seats:+} seats"
            yield repairs[-1], f"leaves the wallet at {by} against the log of {repairs[-1].peer}"
    elif len(legs) == 1 and legs[0].step == "sent" and legs[0].peer in absent:
        yield legs[0], f"is sent to {legs[0].peer}, which doesn't exist"
    elif found := list(_faults_of_steps(legs)):
        yield from found
    elif all(stages := _stages(legs)) and shortfall(legs).seats:
        answer, sending = stages[1][0], stages[0][0]
        yield answer, f"is {answer.step}, but it and {_place(sending)} disagree on whether it moves a seat"


def _faults_of_steps(legs: Sequence[Leg]) -> Iterator[tuple[Leg, str]]:
    sends, answers, conclusions = _stages(legs)
    for first, *repeats in filter(None, (sends, answers)):
        for leg in repeats:
            yield leg, f"is {leg.step} a second time: it was {first.step} at {_place(first)}"
    for leg in answers:
        if not sends:
            yield leg, f"is {leg.step}, but {leg.peer} never sent it to {leg.stream}"
        elif leg.stream == sends[0].stream:
            yield leg, f"is {leg.step} by the stream that sent it"
    for leg in answers + conclusions:
        if sends and leg.amount != sends[0].amount:
            yield leg, f"is {leg.step}, but {_place(sends[0])} sent {sends[0].amount} ISK"
    for leg in conclusions:
        if not answers:
            lacking = "recorded no rejection" if leg.step == "refunded" else "never received it"
            yield leg, f"is {leg.step}, but {leg.peer} {lacking}"
        elif (leg.step == "confirmed") != (answers[0].step == "credited"):
            yield leg, f"is {leg.step}, but it was {answers[0].step} at {_place(answers[0])}"


def sentence(leg: Leg, wrong: str) -> str:
    if leg.step == "mended":
        return f"At {_place(leg)}, the repair of transfer {leg.transfer} {wrong}."
    return f"At {_place(leg)}, transfer {leg.transfer} of {leg.amount} ISK {wrong}."


def _place(leg: Leg) -> str:
    return f"record {leg.seq} of {leg.stream}"
