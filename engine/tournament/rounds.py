"""The course of a tournament: its start, each round, and its end."""

from hashlib import sha256

from msgspec.structs import replace

from engine import partners, shuffle
from engine.tournament import events as e
from engine.tournament import pairing, placings, prizes, standings, teams
from engine.tournament.commands import RecordResult
from engine.tournament.draft import Draft
from engine.tournament.state import Contender, Tournament


def start(draft: Draft) -> None:
    size, fewest, most = draft.state.shape
    left_out = tuple(teams.left_over({id: one.partner for id, one in draft.state.entrants.items()}, size))
    for player in left_out:
        draft.refund(player)
    state = draft.state
    if state.seed is None:
        raise ValueError("no tournament can start without its seed")
    seeding = shuffle.shuffled(state.entrants, shuffle.key(state.seed, ()), 0)
    rounds = state.terms.rounds or pairing.knockout_rounds(len(seeding) // size, fewest, most)
    formed = teams.formed({id: state.entrants[id].partner for id in seeding}, size) if size > 1 else ()
    draft.emit(e.TournamentStarted(seeding, rounds, formed, left_out))
    _pair_next_round_or_finish(draft)


def count(draft: Draft, paired: e.Pairing, result: RecordResult) -> None:
    absent = [score.player for score in result.scores if placings.is_absence(draft.state, score)]
    draft.emit(placings.decided(draft.state, paired, result.scores))
    for player in absent:
        draft.emit(e.PlayerWithdrew(player, absent=True))
    if not draft.state.rounds[-1].unfinished:
        _pair_next_round_or_finish(draft)


def cancel(draft: Draft, reason: e.Cancellation) -> None:
    draft.emit(e.TournamentCancelled(reason))
    for player in draft.state.entrants:
        draft.refund(player)


def _pair_next_round_or_finish(draft: Draft) -> None:
    """Pairs the next round, or pays the prizes."""
    state, number = draft.state, len(draft.state.rounds) + 1
    active, is_swiss = [one for one in state.sides if not one.out_in], state.terms.format == "swiss"
    _, fewest, most = state.shape
    if is_swiss and number > state.planned_rounds:
        _finish(draft)
    elif len(active) >= fewest:
        groups = (pairing.swiss if is_swiss else pairing.knockout)(active, fewest, most)
        draft.emit(_paired(state, number, active, groups))
    elif is_swiss and state.ruleset.counts_unplayed_rounds and active:
        # Those who stayed get a bye in each round that is left, or a leader could win by withdrawing.
        draft.emit(_paired(state, number, active, []))
        _pair_next_round_or_finish(draft)
    else:
        _finish(draft)


def _paired(
    state: Tournament, number: int, active: list[Contender], groups: list[pairing.Group]
) -> e.RoundPaired:
    pairings = tuple(
        e.Pairing(_table_id(state, number, place), _by_seat(state, group), group.eliminates)
        for place, group in enumerate(groups)
    )
    seated = {player for one in pairings for player in one.players}
    byes = tuple(player for side in active for player in side.members if player not in seated)
    return e.RoundPaired(number, pairings, byes)


def _by_seat(state: Tournament, group: pairing.Group) -> tuple[str, ...]:
    seats = state.teams_at(len(group.players) * state.shape.size)
    sides = [side.members for side in group.players]
    return partners.by_seat(sides, seats) if seats else tuple(player for [player] in sides)


def _table_id(state: Tournament, round: int, place: int) -> str:
    return sha256(f"{state.id}:{round}:{place}".encode()).hexdigest()[:24]


def _finish(draft: Draft) -> None:
    final = replace(draft.state, status="finished")
    if not prizes.has_a_winner(final):
        cancel(draft, "no_winner")
        return
    order = tuple(one.player for one in standings.in_order(final))
    won, refunded = prizes.by_player(final), prizes.refunded(final)
    draft.emit(e.TournamentFinished(order))
    for player in order:
        if player in refunded:
            draft.refund(player)
        else:
            draft.emit(e.PrizePaid(player, won.get(player, 0), draft.new_transfer()))
