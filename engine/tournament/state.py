"""A tournament at one moment."""

from typing import Literal

from msgspec import Struct

from engine.ending import Teams
from engine.game import AnyGame
from engine.table.settings import teams_of
from engine.table.values import OutgoingTransfer
from engine.tournament import teams
from engine.tournament.events import Cancellation, Pairing, Placing, Separator
from engine.tournament.settings import Terms
from engine.tournament.versions import Ruleset

Stage = Literal["open", "running", "finished", "cancelled"]

WIN, DRAW = 2, 1


class Contender(Struct, frozen=True):
    """An entrant, and how they have done. A team's members have the same seed and results."""

    player: str
    name: str
    automated: bool
    commits: bool = False
    """Whether they are expected to commit to entropy: as they said on joining, or did in their last match."""
    partner: str | None = None
    """The partner whom they named on joining."""
    team: tuple[str, ...] = ()
    """The ids of their team's members, once a tournament of teams has started."""
    seed: int = 0
    """Their seeding, from 1 for the best. It is 0 before the start."""
    points: int = 0
    net: int = 0
    opponents: tuple[str, ...] = ()
    """Everyone whom they have been seated against."""
    faced: tuple[str, ...] = ()
    """The leaders of the sides that they have played against."""
    missed: tuple[str, ...] = ()
    """The leaders of the sides that they were seated against, where either forfeited without playing."""
    played: bool = False
    byes: int = 0
    survived: int = 0
    """How many rounds they have come through."""
    place_at_table: int = 0
    """Their place in their latest match."""
    out_in: int | None = None
    """The round in which they were knocked out, or withdrew."""
    eliminated: bool = False
    forfeited: bool = False
    """Whether they forfeited their latest match."""
    withdrawn: bool = False
    """True if they or a teammate went out early. The next three fields say what this player did."""
    chose_to_go: bool = False
    absent: bool = False
    """Whether they forfeited a match without making a move."""
    disqualified: bool = False
    prize: int = 0
    refunded: bool = False

    @property
    def members(self) -> tuple[str, ...]:
        """The players of their side: their team, or just themselves."""
        return self.team or (self.player,)

    @property
    def leads_a_side(self) -> bool:
        return self.player == self.members[0]

    @property
    def is_at_fault(self) -> bool:
        return self.chose_to_go or self.absent or self.disqualified


class Payout(OutgoingTransfer, frozen=True):
    is_prize: bool


class Round(Struct, frozen=True):
    number: int
    pairings: dict[str, Pairing]
    """By table."""
    byes: tuple[str, ...]
    is_open: bool = False
    """Whether the round's tables are known to exist."""
    placings: dict[str, tuple[Placing, ...]] = {}
    """The results of the matches that are over, by table id."""
    separators: dict[str, Separator] = {}
    """What broke the tie in each drawn knockout match, by table id."""
    departing: tuple[str, ...] = ()
    """Players who are out, and whose tables have yet to be told."""

    @property
    def unfinished(self) -> list[Pairing]:
        return [pairing for table, pairing in self.pairings.items() if table not in self.placings]


class Tournament(Struct, frozen=True):
    """The state that a tournament's events fold into."""

    id: str
    ruleset: Ruleset
    host: str
    created_at: int
    terms: Terms
    rules: AnyGame
    shape: teams.Shape
    table_version: int
    seed: str | None
    """The seed that orders the entrants. None for a reader who may not know it."""
    seq: int
    at: int
    dates_transfers: bool
    """Whether a new transfer's id includes its time, by the rules or since a `transfers_dated` record."""
    status: Stage = "open"
    entrants: dict[str, Contender] = {}
    """In the order in which they joined."""
    joins: int = 0
    escrow: int = 0
    planned_rounds: int = 0
    rounds: tuple[Round, ...] = ()
    outbox: dict[str, Payout] = {}
    cancellation: Cancellation | None = None
    is_called_off: bool = False
    """Whether its last tables have been told of the cancellation."""
    is_unlisted: bool = False
    barred: tuple[str, ...] = ()
    """Everyone who has been disqualified."""
    left_out: tuple[str, ...] = ()
    """Those who were refunded at the start, since there was no team for them."""

    @property
    def sides(self) -> list[Contender]:
        """The first member of each team, who stands for it. With no teams, every entrant."""
        return [one for one in self.entrants.values() if one.leads_a_side]

    @property
    def departing(self) -> tuple[str, ...]:
        return self.rounds[-1].departing if self.status == "running" else ()

    def teams_at(self, seats: int) -> Teams:
        """The seats of each team at a table of this size, in a tournament of teams."""
        return teams_of(self.rules, self.terms.options, range(seats)) if self.shape.size > 1 else ()

    @property
    def tables(self) -> list[Pairing]:
        """The pairings whose matches are being played."""
        return self.rounds[-1].unfinished if self.status == "running" and self.rounds[-1].is_open else []

    @property
    def owes_its_tables(self) -> bool:
        """True if a worker has yet to create the latest round's tables, or to call them off."""
        if self.status == "cancelled":
            return bool(self.rounds and self.rounds[-1].unfinished) and not self.is_called_off
        return self.status == "running" and not self.rounds[-1].is_open

    def is_still_in(self, player: str) -> bool:
        """Whether the tournament is running, and this player has been neither knocked out nor withdrawn."""
        entrant = self.entrants.get(player) if self.status == "running" else None
        return entrant is not None and not (entrant.eliminated or entrant.withdrawn)

    def table_of(self, player: str | None) -> str | None:
        return next((pairing.table for pairing in self.tables if player in pairing.players), None)
