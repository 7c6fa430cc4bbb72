"""Judges one transfer from its legs: it is sent, answered at the other end, then concluded, once each."""

from collections.abc import Iterator, Sequence

from services.audit.ledger.accounts import Leg

_ANSWERS = ("credited", "rejected")
_CONCLUSIONS = ("confirmed", "refunded")


def _stages(legs: Sequence[Leg]) -> tuple[list[Leg], list[Leg], list[Leg]]:
    return (
        [leg for leg in legs if leg.step == "sent"],
        [leg for leg in legs if leg.step in _ANSWERS],
        [leg for leg in legs if leg.step in _CONCLUSIONS],
    )


def is_settled(legs: Sequence[Leg]) -> bool:
    return all(_stages(legs)) and not any(faults(legs))


def awaited(legs: Sequence[Leg]) -> set[str]:
    """The streams that ought to hold a cause of these legs which hasn't been seen."""
    sends, answers, conclusions = _stages(legs)
    return {leg.peer for leg in ([] if sends else answers) + ([] if answers else conclusions)}


def in_transit(legs: Sequence[Leg]) -> int:
    """The ISK that these legs leave in transit. A rejected buy-in is in transit until its refund."""
    if any(leg.step in ("credited", *_CONCLUSIONS) for leg in legs):
        return 0
    return sum(leg.amount for leg in legs if leg.step == "sent")


def faults(legs: Sequence[Leg]) -> Iterator[tuple[Leg, str]]:
    """Each leg that is wrong, and how."""
    sends, answers, conclusions = _stages(legs)
    for first, *repeats in filter(None, (sends, answers)):
        for leg in repeats:
            yield leg, f"is {leg.step} a second time: it was {first.step} at {_place(first)}"
    for leg in answers:
        if not sends:
            yield leg, f"is {leg.step}, but {leg.peer} never sent it"
        elif (leg.peer, leg.stream) != (sends[0].stream, sends[0].peer):
            route = f"{_place(sends[0])} sent it to {sends[0].peer}"
            yield leg, f"is {leg.step} as coming from {leg.peer}, but {route}"
    for leg in answers + conclusions:
        if sends and leg.amount != sends[0].amount:
            yield leg, f"is {leg.step}, but {_place(sends[0])} sent {sends[0].amount} ISK"
    for leg in conclusions:
        if not answers:
            lacking = "recorded no rejection" if leg.step == "refunded" else "never received it"
            yield leg, f"is {leg.step}, but {leg.peer} {lacking}"
        elif (leg.step == "confirmed") != (answers[0].step == "credited"):
            yield leg, f"is {leg.step}, but it was {answers[0].step} at {_place(answers[0])}"


def _place(leg: Leg) -> str:
    return f"record {leg.seq} of {leg.stream}"
