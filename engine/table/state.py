"""A table at one moment. Nothing here grows with its age, and nothing is changed in place."""

from typing import Any, Literal

from msgspec import UNSET, Struct

from engine.ending import Teams
from engine.game import AnyGame
from engine.messages import Status
from engine.table.events import Closure, Departing, Departure, StandIn, Standing
from engine.table.house_rules.values import Book, Proposal
from engine.table.settings import Settings, entry_fee_of
from engine.table.values import Clock, Match, OutgoingTransfer, Place, Result, Seat
from engine.table.versions import Ruleset


class SeedCommitment(Struct, frozen=True):
    """The promise of the next game's seed. `seed` is None for a reader who may not know it."""

    game: int
    commitment: str
    seq: int
    seed: str | None


class Lock(Struct, frozen=True):
    """A locked deal: its players and seed are fixed, and it waits only for entropy to be revealed."""

    seq: int
    players: tuple[int, ...]
    awaited: dict[int, str]
    """Each commitment that has yet to be revealed, by seat."""
    clock: Clock
    revealed: tuple[int, ...] = ()


class CommitmentWait(Struct, frozen=True):
    """The seats whose commitments the next deal is waiting for."""

    seats: tuple[int, ...]
    clock: Clock


class PauseRequest(Struct, frozen=True):
    """A player's request to pause the running game. Its `id` is the number of the record that made it."""

    id: int
    seat: int
    length_ms: int
    accepted_by: tuple[int, ...] = ()
    declined_by: int | None = None
    """The seat that refused, or left without answering. The request is then kept until its asker moves."""


class Dealt(Struct, frozen=True, gc=False):
    """The running game, or the last one. Its dictionaries are keyed by seat."""

    number: int
    state: Any
    players: dict[int, Seat]
    """Who was dealt in, as they sat at the start."""
    lead: int
    started_at: int
    first_seq: int
    seed_seq: int
    seed: str | None
    entry_fee: int
    paid: dict[int, int]
    banks_ms: dict[int, int]
    turns: dict[int, int]
    """Each seat's `turn` number: the record at which its last turn ended, or the hand was dealt."""
    clocks: dict[int, Clock] = {}
    draws: int = 0
    """How many shuffles and lots the game has had."""
    resume_at: int | None = None
    revealed: tuple[int, ...] = ()
    missed: tuple[int, ...] = ()
    teams: Teams = ()
    moved: tuple[int, ...] = ()
    """The seats that have taken a turn."""
    stand_ins: dict[int, StandIn] = {}
    """The seats whose players have left and that the table moves for, each with the reason."""
    pause_request: PauseRequest | None = None
    excused: dict[int, int] = {}
    """For each seat that hasn't moved since a pause was ended early: when that pause was agreed to end."""


class PausedState(Struct, frozen=True):
    """A pause. It holds the status and the turn clocks, to be restored on resuming."""

    since: int
    status: Status
    clocks: dict[int, Clock]
    until: int | None = None
    """When the players' pause ends by itself. None for an operator's pause."""


Agreement = Literal["proposal", "pause"]


class Table(Struct, frozen=True, gc=False):
    """The state that a table's events fold into."""

    id: str
    ruleset: Ruleset
    created_at: int
    settings: Settings
    rules: AnyGame
    """The version of the game that was newest when the table was made."""
    seq: int
    at: int
    """The time of the latest commit."""
    idle: Clock
    creator: str | None
    """The id of the player who made the table. None once they have left a seat."""
    status: Status = "waiting"
    seats: dict[int, Seat] = {}
    departures: dict[int, Departure] = {}
    escrow: int = 0
    paid_in: dict[str, int] = {}
    """Each player's part of the Escrow, in case it must be refunded."""
    outbox: dict[str, OutgoingTransfer] = {}
    asides: dict[str, int] = {}
    """How many commands other than moves each player has sent since the last deal."""
    asides_since: int = 0
    """When the first command that `asides` counts was sent."""
    next_seed: SeedCommitment | None = None
    next_deal_at: int | None = None
    game: Dealt | None = None
    last_result: Result | None = None
    closing: Closure | None = None
    exhibition: bool = False
    """Whether bots may play here with no person dealt in."""
    pause: PausedState | None = None
    book: Book = Book()
    lock: Lock | None = None
    unattended: int | None = None
    """Time-outs since a person last moved. Only a table that was made under limits counts them."""
    maker: str | None = None
    """The creator's id once they have left a seat, under rules with `keeps_maker`."""
    barred: tuple[str, ...] = ()
    places: tuple[Place, ...] = ()
    deserted: bool = False
    """Whether people sat here and have all left, under rules that close such a table."""
    seated_at: dict[int, int] = {}
    """When each seat was last taken, since the latest deal."""
    match: Match | None = None
    transfers_dated: bool = False
    """Whether the table has had a `transfers_dated` record. The rules read `dates_transfers` instead."""
    extra_games: int = 0
    """How many games a restore has voided, or a match was extended by, at a table with `games`."""
    commitment_wait: CommitmentWait | None = None

    @property
    def reveal_ms(self) -> int:
        chosen = self.settings.reveal_ms
        return self.ruleset.default_reveal_ms if chosen is UNSET else chosen

    @property
    def size(self) -> int:
        return self.settings.seats or 0

    @property
    def dealt(self) -> Dealt:
        if self.game is None:
            raise ValueError("no game has been dealt at this table")
        return self.game

    @property
    def entry_fee(self) -> int:
        """What the next game costs to be dealt into."""
        return entry_fee_of(self.settings, self.rules)

    @property
    def entrants(self) -> list[Seat]:
        """Who would be dealt into the next game: nobody, if too few can play or only bots would."""
        fee = self.entry_fee
        able = [seat for seat in self.seats.values() if not seat.sitting_out and seat.stack >= fee]
        wanted = self.exhibition or not all(seat.bot for seat in able)
        return able if wanted and len(able) >= self.rules.seats[0] else []

    @property
    def games_finished(self) -> int:
        return self.last_result.number if self.last_result else 0

    @property
    def is_hosted(self) -> bool:
        """False if no player can ever be the host: at a tournament's table, or with `hosted: false`."""
        return self.match is None and self.settings.hosted is not False

    @property
    def host(self) -> str | None:
        if not self.is_hosted:
            return None
        if self.creator:
            return self.creator
        if self.people:
            return min(self.people, key=lambda seat: seat.since_seq).player
        return None if self.maker in self.barred else self.maker

    @property
    def people(self) -> list[Seat]:
        return [seat for seat in self.seats.values() if not seat.bot]

    @property
    def is_empty(self) -> bool:
        """True if the table should close after `empty_ms`, because everyone has left or nobody has come.

        An unlisted or invitation-only table that nobody has sat at isn't empty, as it may be meant for later.
        """
        is_for_anyone = self.settings.listed and self.settings.invited is UNSET
        is_unused = self.game is None and is_for_anyone and not (self.exhibition or self.people)
        return self.deserted or (is_unused and self.ruleset.empty_ms is not None)

    @property
    def last_game(self) -> int | None:
        """The number of the game after which the table closes, if it has a limit."""
        return self.settings.games + self.extra_games if self.settings.games else None

    @property
    def is_in_last_game(self) -> bool:
        """Whether the game that is locked or under way is the last of its `games`."""
        return (self.game.number if self.game else 0) + (self.lock is not None) == self.last_game

    @property
    def standing(self) -> Standing:
        return Standing(
            id=self.id,
            version=self.ruleset.version,
            created_at=self.created_at,
            settings=self.settings,
            seats=tuple(self.seats.values()),
            idle=self.idle,
            creator=self.creator,
            carried=self.paid_in,
            outbox=self.outbox,
            last_result=self.last_result,
            exhibition=self.exhibition,
            book=self.book.carried,
            departures=tuple(Departing(*pair) for pair in self.departures.items()),
            closing=self.closing,
            unattended=self.unattended,
            maker=self.maker,
            barred=self.barred,
            places=self.places,
            match=self.match,
            transfers_dated=self.transfers_dated,
            extra_games=self.extra_games,
        )

    @property
    def next_open_game(self) -> int:
        """The number of the first game whose rules can still change."""
        return (self.game.number if self.game else 0) + (2 if self.lock else 1)

    @property
    def is_paused_by_operator(self) -> bool:
        return self.pause is not None and self.pause.until is None

    @property
    def people_in_game(self) -> list[int]:
        """The seats of the people who were dealt into the latest game, and haven't left it."""
        return [one.seat for one in self.people if self.was_dealt_in(one) and not self.has_left(one.seat)]

    @property
    def open_pause_request(self) -> PauseRequest | None:
        asked = self.game.pause_request if self.game else None
        return asked if asked and asked.declined_by is None else None

    def agreement_awaited_from(self, player: str) -> Agreement | None:
        """What the table waits for this player to accept or refuse, if anything."""
        asked = self.open_pause_request
        if not (asked or self.book.proposals) or self.pause or (seat := self.seat_of(player)) is None:
            return None
        if asked:
            return "pause" if seat.seat in self.awaited_for_pause(asked) else None
        is_awaited = any(seat.seat in self.awaited_for_proposal(one) for one in self.book.proposals)
        return "proposal" if is_awaited else None

    def awaited_for_pause(self, asked: PauseRequest) -> list[int]:
        return [seat for seat in self.people_in_game if seat != asked.seat and seat not in asked.accepted_by]

    def awaited_for_proposal(self, proposal: Proposal) -> list[int]:
        """The seats whose answer the next game waits for: those who would play it by this proposal."""
        is_between_games = self.status in ("waiting", "settling") and not (self.lock or self.closing)
        if not (self.ruleset.takes_agreements and is_between_games) or proposal.disputed_by:
            return []
        if proposal.from_game > self.next_open_game:
            return []
        fee, unanswered = self.entry_fee, (self.seats[seat] for seat in self.yet_to_accept(proposal))
        return [one.seat for one in unanswered if not one.sitting_out and one.stack >= fee]

    def yet_to_accept(self, proposal: Proposal) -> list[int]:
        """The seats of the people who could still dispute a proposal, and haven't accepted it."""
        settled = (proposal.seat, *proposal.accepted_by, *self.departures)
        return [] if proposal.upheld else [one.seat for one in self.people if one.seat not in settled]

    def may_send_aside(self, player: str, now: int) -> bool:
        return self.asides_at(now).get(player, 0) < self.ruleset.asides_per_hand

    def asides_at(self, now: int) -> dict[str, int]:
        renew_ms = self.ruleset.asides_renew_ms
        return {} if renew_ms and now >= self.asides_since + renew_ms else self.asides

    def seat_of(self, player: str | None) -> Seat | None:
        for seat in self.seats.values():
            if seat.player == player:
                return seat
        return None

    def is_bot(self, player: str) -> bool:
        seat = self.seat_of(player)
        return seat is not None and seat.bot is not None

    def has_left(self, seat: int) -> bool:
        """Whether the player is out of the game. One who was kicked plays it to its end."""
        return self.departures.get(seat, "kicked") != "kicked"

    def was_dealt_in(self, seat: Seat) -> bool:
        """True if this player was dealt into the latest game, and not an earlier holder of the same seat."""
        entrant = self.game.players.get(seat.seat) if self.game else None
        return entrant is not None and entrant.since_seq == seat.since_seq

    def is_in_unsettled_game(self, seat: Seat) -> bool:
        """Whether the seat is needed until a game is settled: the running one, or the one that is locked."""
        is_unsettled = (self.pause or self).status in ("playing", "settling")
        return self.is_locked_in(seat) or (is_unsettled and self.was_dealt_in(seat))

    def is_locked_in(self, seat: Seat) -> bool:
        return self.lock is not None and seat.seat in self.lock.players

    @property
    def dates_transfers(self) -> bool:
        return self.ruleset.dates_transfers or self.transfers_dated

    @property
    def owes_a_report(self) -> bool:
        return self.match is not None and self.status == "closed" and not self.match.reported

    @property
    def has_started(self) -> bool:
        return self.game is not None or self.next_deal_at is not None or self.lock is not None
