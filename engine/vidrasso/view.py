"""What everyone may know of a match of Vidrasso."""

from msgspec import Struct

from engine.vidrasso.messages import Tally, TrickWon
from engine.vidrasso.state import Phase, State


class SeenPile(Struct, frozen=True):
    """The card on top, if any, and whether one still lies face down."""

    face_up: str | None
    face_down: bool


class VidrassoState(Struct, frozen=True):
    """The public state of a match.

    `scores` are of finished rounds, and `points` of this round's tricks. `leader` leads `trick`.
    `played` are the cards of this round's finished tricks.
    """

    round: int
    phase: Phase
    dealer: int | None
    trump_suit: str | None
    trump_rank: int | None
    strawmen: dict[int, tuple[str, ...]]
    piles: dict[int, list[SeenPile]]
    hand_sizes: dict[int, int]
    set_aside: list[int]
    leader: int | None
    trick: tuple[str, ...]
    last_trick: TrickWon | None
    played: tuple[str, ...]
    tricks_won: dict[int, int]
    points: dict[int, int]
    scores: dict[int, int]
    scoring: dict[int, Tally] | None
    resigned: int | None


def view(state: State) -> VidrassoState:
    sides = state.sides.items()
    return VidrassoState(
        round=state.round,
        phase=state.phase,
        dealer=state.dealer,
        trump_suit=state.trump_suit,
        trump_rank=state.trump_rank,
        strawmen={seat: side.strawmen for seat, side in sides},
        piles={seat: [SeenPile(pile.face_up, pile.face_down) for pile in side.piles] for seat, side in sides},
        hand_sizes={seat: side.hand_size for seat, side in sides},
        set_aside=[seat for seat, side in sides if side.has_set_aside],
        leader=state.leader,
        trick=state.trick,
        last_trick=state.last_trick,
        played=state.played,
        tricks_won={seat: len(side.taken) // 2 for seat, side in sides},
        points={seat: side.points for seat, side in sides},
        scores=state.scores,
        scoring={tally.seat: tally for tally in state.tallies} or None,
        resigned=state.resigned,
    )
