"""What anyone may know of a tournament."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import asdict

from engine.table.labels import NO_LABELS, Labels
from engine.tournament import prizes, standings
from engine.tournament.events import Cancellation, Placing, Separator
from engine.tournament.settings import Format, Terms
from engine.tournament.standings import Criterion
from engine.tournament.state import Stage, Tournament


class Participant(Struct, frozen=True):
    """One line of the standings. A team's members are next to each other, and have the same `place`.

    `tie_break` is their opponents' points, and `ahead_by` is what puts them ahead of the next place.
    `prize` is 0 until the end.
    """

    player: str
    name: str
    bot: bool
    seed: int | None
    points: int
    tie_break: int
    net: int
    eliminated: bool
    withdrawn: bool
    prize: int
    place: int
    ahead_by: Criterion | None
    partner: str | None
    team: Sequence[str] | None
    absent: bool
    disqualified: bool
    refunded: bool


class TournamentSummary(Struct, frozen=True):
    """A tournament after record `seq`. `prizes` are ISK by place, for the entrants that it has now."""

    id: str
    name: str
    game: str
    format: Format
    status: Stage
    entry_fee: int
    host: str
    seq: int
    hash: str
    now: int
    created_at: int
    starts_at: int | None
    entrants: int
    team_size: int
    escrow: int
    prizes: Sequence[int]
    round: int
    rounds: int | None
    cancellation: Cancellation | None
    joined: bool
    """Whether the caller is an entrant."""
    table: str | None
    """Where the caller is to play now."""


class TournamentView(TournamentSummary, frozen=True):
    """`standings` are best first, and `tables` are the ids of those being played."""

    settings: Terms
    standings: Sequence[Participant]
    tables: Sequence[str]
    left_out: Sequence[str]
    """The ids of those who were refunded at the start, since there was no team for them."""


class MatchView(Struct, frozen=True):
    """One table of a round. Until it is over, it has no `placings`."""

    table: str
    players: Sequence[str]
    placings: Sequence[Placing]
    decided_by: Separator | None


class RoundView(Struct, frozen=True):
    """One round of a tournament. Its tables may not exist until `is_open` is true."""

    number: int
    is_open: bool
    matches: Sequence[MatchView]
    byes: Sequence[str]


def summary(state: Tournament, viewer: str | None, head: str, now: int) -> TournamentSummary:
    terms, planned = state.terms, max(state.planned_rounds, len(state.rounds))
    return TournamentSummary(
        id=state.id,
        name=terms.name or "",
        game=terms.game,
        format=terms.format,
        status=state.status,
        entry_fee=terms.entry_fee,
        host=state.host,
        seq=state.seq,
        hash=head,
        now=now,
        created_at=state.created_at,
        starts_at=terms.starts_at,
        entrants=len(state.entrants),
        team_size=state.shape.size,
        escrow=state.escrow,
        prizes=prizes.by_place(state),
        round=len(state.rounds),
        rounds=len(state.rounds) if state.status == "finished" else planned or terms.rounds,
        cancellation=state.cancellation,
        joined=viewer in state.entrants,
        table=state.table_of(viewer),
    )


def view(
    state: Tournament, viewer: str | None, head: str, now: int, labels: Labels = NO_LABELS
) -> TournamentView:
    return TournamentView(
        **asdict(summary(state, viewer, head, now)),
        settings=state.terms,
        standings=participants(state, labels),
        tables=[pairing.table for pairing in state.tables],
        left_out=state.left_out,
    )


def participants(state: Tournament, labels: Labels = NO_LABELS) -> list[Participant]:
    return [
        Participant(
            player=one.player,
            name=labels.name(one.player, one.name),
            bot=one.automated or labels.is_bot(one.player),
            seed=one.seed or None,
            points=one.points,
            tie_break=buchholz,
            net=one.net,
            eliminated=one.eliminated,
            withdrawn=one.withdrawn,
            prize=one.prize,
            place=place,
            ahead_by=ahead_by,
            partner=one.partner,
            team=one.team or None,
            absent=one.absent,
            disqualified=one.disqualified,
            refunded=one.refunded,
        )
        for place, (side, ahead_by, buchholz) in enumerate(standings.ranked(state), 1)
        for one in (state.entrants[player] for player in side.members)
    ]


def round_view(state: Tournament, number: int) -> RoundView:
    found = state.rounds[number - 1]
    matches = [
        MatchView(id, one.players, found.placings.get(id, ()), found.separators.get(id))
        for id, one in found.pairings.items()
    ]
    return RoundView(number, found.is_open or not found.unfinished, matches, found.byes)
