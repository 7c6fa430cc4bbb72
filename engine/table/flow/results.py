"""The result of a game, as the table records it."""

from collections.abc import Collection, Mapping

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from engine.ending import Ending, divided
from engine.game import equal_shares
from engine.table.state import Table
from engine.table.values import LEFT_RANK, VOIDED, Entrant, Result


def placed(table: Table, ending: Ending, reason: str) -> Result:
    game = table.dealt
    gone = [seat for seat in game.players if table.has_left(seat) or table.seats[seat].timeouts]
    return replace(
        _result(table, ending.winners, reason, divided(table.escrow, ending.shares)),
        places=_with_text_keys(ending.places),
        scores=_with_text_keys(ending.scores) or UNSET,
        teams=game.teams or UNSET,
        absent=absentees(game.players, game.moved, gone) or UNSET,
    )


def unplaced(table: Table, winners: tuple[int, ...], reason: str) -> Result:
    """The result of a voided game, or of any game under rules that record no places."""
    return _result(table, winners, reason, equal_shares(table.escrow, winners))


def absentees(seats: Collection[int], moved: Collection[int], gone: Collection[int]) -> tuple[int, ...]:
    """The seats that made no move and are in `gone` (left or timed out). If nobody moved, every seat."""
    return tuple(seat for seat in seats if seat not in moved and (seat in gone or not moved))


def _result(table: Table, winners: tuple[int, ...], reason: str, won: Mapping[int, int]) -> Result:
    game = table.dealt
    return Result(
        table=table.id,
        game=table.settings.game,
        number=game.number,
        winners=winners,
        reason=reason,
        escrow=table.escrow,
        players=tuple(
            Entrant(number, seat.player, seat.name, game.paid[number], won.get(number, 0))
            for number, seat in game.players.items()
        ),
        started_at=game.started_at,
        ended_at=table.at,
        seed_seq=game.seed_seq,
        first_seq=game.first_seq,
        last_seq=table.seq + 1,
        ranks=_ranks(table, winners) if table.settings.rated and reason != VOIDED else UNSET,
        tournament=table.match.tournament if table.match else UNSET,
    )


def _ranks(table: Table, winners: tuple[int, ...]) -> dict[str, int] | UnsetType:
    """Each person's rank for ratings, or UNSET with fewer than two. A leaver is last, even if they won."""
    ranks = {
        seat.player: LEFT_RANK if table.has_left(number) else 1 if number in winners else 2
        for number, seat in table.dealt.players.items()
        if not seat.bot
    }
    return ranks if len(ranks) > 1 else UNSET


def _with_text_keys(by_seat: Mapping[int, int]) -> dict[str, int]:
    return {str(seat): number for seat, number in by_seat.items()}
