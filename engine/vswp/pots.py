"""Main and side pots, from what each player has put in."""

from collections.abc import Collection, Mapping

from engine.messages import Fact


class Pot(Fact, frozen=True):
    amount: int
    contenders: tuple[int, ...]


def divide(paid: Mapping[int, int], live: Collection[int]) -> tuple[list[Pot], dict[int, int]]:
    """The pots, main pot first, and the chips that go back because no rival matched them."""
    most_by_a_live_player = max(paid[seat] for seat in live)
    matched = min(most_by_a_live_player, sorted([0, *paid.values()])[-2])
    returned = {seat: amount - matched for seat, amount in paid.items() if amount > matched}
    return _layers(paid, {seat: min(paid[seat], matched) for seat in live}), returned


def so_far(paid: Mapping[int, int], live: Collection[int], all_in: Collection[int]) -> list[Pot]:
    """The pots in mid-hand, when anyone who isn't all in may yet match any bet."""
    reach = {seat: paid[seat] if seat in all_in else max(paid.values()) for seat in live}
    return _layers(paid, reach)


def _layers(paid: Mapping[int, int], reach: Mapping[int, int]) -> list[Pot]:
    # Only a live player's reach starts a new layer, so layers with the same contenders are one pot.
    pots, floor = [], 0
    for ceiling in sorted(set(reach.values()) - {0}):
        amount = sum(min(put_in, ceiling) - floor for put_in in paid.values() if put_in > floor)
        pots.append(Pot(amount, tuple(seat for seat in sorted(reach) if reach[seat] >= ceiling)))
        floor = ceiling
    return pots
