"""What anyone may know of a tournament."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import asdict

from engine.tournament import standings
from engine.tournament.events import Cancellation, Placing
from engine.tournament.settings import Format, Terms
from engine.tournament.state import Stage, Tournament


class Participant(Struct, frozen=True):
    """One line of the standings. `prize` is 0 until the end, and `tie_break` is their opponents' points."""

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


class MatchView(Struct, frozen=True):
    """One table of a round. Until it is over, it has no `placings`."""

    table: str
    players: Sequence[str]
    placings: Sequence[Placing]


class RoundView(Struct, frozen=True):
    """Its tables may not exist until it `is_open`."""

    number: int
    is_open: bool
    matches: Sequence[MatchView]
    byes: Sequence[str]


def summary(state: Tournament, viewer: str | None, head: str, now: int) -> TournamentSummary:
    terms = state.terms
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
        escrow=state.escrow,
        prizes=standings.prizes(state),
        round=len(state.rounds),
        rounds=len(state.rounds) if state.status == "finished" else state.planned_rounds or terms.rounds,
        cancellation=state.cancellation,
        joined=viewer in state.entrants,
        table=state.table_of(viewer),
    )


def view(state: Tournament, viewer: str | None, head: str, now: int) -> TournamentView:
    return TournamentView(
        **asdict(summary(state, viewer, head, now)),
        settings=state.terms,
        standings=participants(state),
        tables=[pairing.table for pairing in state.tables],
    )


def participants(state: Tournament) -> list[Participant]:
    return [
        Participant(
            player=one.player,
            name=one.name,
            bot=one.automated,
            seed=one.seed or None,
            points=one.points,
            tie_break=standings.opponents_points(state, one),
            net=one.net,
            eliminated=one.eliminated,
            withdrawn=one.withdrawn,
            prize=one.prize,
        )
        for one in standings.in_order(state)
    ]


def round_view(state: Tournament, number: int) -> RoundView:
    found = state.rounds[number - 1]
    matches = [MatchView(id, one.players, found.placings.get(id, ())) for id, one in found.pairings.items()]
    return RoundView(number, found.is_open or not found.unfinished, matches, found.byes)
