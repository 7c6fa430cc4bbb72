"""Where the entry fees go."""

from engine.game import equal_shares
from engine.tournament import standings
from engine.tournament.state import Contender, Tournament

_USUAL_PRIZES = {2: (100,), 4: (70, 30), 8: (50, 30, 20), 32: (40, 25, 15, 10, 5, 5)}
"""The default prizes as percentages, keyed by the fewest sides for which each list applies."""


def can_be_paid(state: Tournament, side: Contender) -> bool:
    return not (standings.is_disqualified(state, side) or standings.never_played(state, side))


def has_a_winner(state: Tournament) -> bool:
    """False if nobody can be paid, or if the only side that is still in never got a game."""
    still_in = [side for side in state.sides if not side.out_in]
    return any(can_be_paid(state, side) for side in (still_in if len(still_in) == 1 else state.sides))


def refunded(state: Tournament) -> list[str]:
    """The players whose fee is refunded because they had no game or lost a partner, through no fault of
    theirs."""
    unpaid = (side for side in state.sides if not can_be_paid(state, side) and not _was_beaten(side))
    return [player for side in unpaid for player in side.members if not state.entrants[player].is_at_fault]


def _was_beaten(side: Contender) -> bool:
    return side.eliminated and side.played and not side.forfeited


def by_place(state: Tournament) -> list[int]:
    """The prizes in ISK, best place first.

    Unfilled places' shares go to the rest, and any remainder to first.
    """
    count = len(state.entrants) // state.shape.size
    payable = count - sum(not can_be_paid(state, side) for side in state.sides)
    usual = _USUAL_PRIZES[max(fewest for fewest in _USUAL_PRIZES if fewest <= max(count, 2))]
    shares = (state.terms.prizes or usual)[: max(payable, 1)]
    pool = (count * state.shape.size - len(refunded(state))) * state.terms.entry_fee
    rest = [pool * share // sum(shares) for share in shares[1:]]
    return _levelled([pool - sum(rest), *rest], _joint_winners(state))


def _joint_winners(state: Tournament) -> int:
    if not standings.may_have_joint_winners(state):
        return 1  # skips the ranking, since every summary in the lobby needs the prizes
    return next(
        (place for place, one in enumerate(standings.ranked(state), 1) if one.ahead_by != "shared"), 1
    )


def _levelled(prizes: list[int], sharing: int) -> list[int]:
    """The prizes, with those for the first places shared equally."""
    return [*equal_shares(sum(prizes[:sharing]), range(sharing)).values(), *prizes[sharing:]]


def by_player(state: Tournament) -> dict[str, int]:
    """Each player's prize. A team shares its prize equally."""
    prizes: dict[str, int] = {}
    for (side, *_), prize in zip(standings.ranked(state), by_place(state), strict=False):
        parts = equal_shares(prize, range(len(side.members)))
        prizes |= dict(zip(side.members, parts.values(), strict=True))
    return prizes
