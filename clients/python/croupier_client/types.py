"""What the API sends and takes, as plain dicts. Each has the name of its schema in `/openapi.json`."""

from typing import Any, Literal, NotRequired, Required, TypedDict

Command = dict[str, Any]
"""A move or a table's command, such as `{"type": "ready"}`."""

Level = Literal["random", "strong"]
Status = Literal["waiting", "playing", "settling", "paused", "closed"]
Rematch = Literal["auto", "ask"]
Format = Literal["knockout", "swiss"]
Stage = Literal["open", "running", "finished", "cancelled"]


class Player(TypedDict):
    id: str
    name: str


class SignedIn(Player):
    token: str
    recovery_code: NotRequired[str]


class Me(Player):
    balance: int
    tables: list[str]
    seq: int
    can_claim: bool
    why_no_grant: str | None
    next_grant_at: int | None
    has_password: bool
    muted: list[str]
    bot: bool
    tournaments: list[str]
    moderator: bool
    silenced: bool


class Profile(Player):
    former_names: list[str]
    created_at: int
    bot: bool
    house_bot: bool
    expired: bool
    erased: bool


class Club(TypedDict):
    registration: Literal["open", "invited", "closed"]


class NewInvitation(TypedDict):
    id: str
    code: str
    link: str
    uses: int
    expires_at: int


class OpenSession(TypedDict):
    id: str
    created_at: int
    device: str
    current: bool


class GameOffer(TypedDict):
    id: str
    name: str
    version: int
    min_seats: int
    max_seats: int
    default_seats: int
    has_teams: bool
    entry_fee: int
    options: dict[str, Any]
    bots: list[Level]
    max_bot_stakes: dict[Level, int]
    judge: bool
    rules: str | None
    look: str | None
    stylesheet: str | None
    stakes: list[int]
    clocks_ms: list[int]


class Settings(TypedDict, total=False):
    game: Required[str]
    name: str | None
    seats: int | None
    listed: bool
    turn_ms: int | None
    bank_ms: int
    pause_ms: int
    max_timeouts: int
    options: dict[str, Any]
    reveal_ms: int
    invited: list[str] | None
    games: int | None
    max_buy_in: int | None
    rematch: Rematch
    rated: bool
    hosted: bool


class Entrant(TypedDict):
    seat: int
    player: str
    name: str
    paid: int
    won: int


class _Result(TypedDict):
    table: str
    game: str
    number: int
    winners: list[int]
    reason: str
    escrow: int
    started_at: int
    ended_at: int
    seed_seq: int
    first_seq: int
    last_seq: int
    ranks: NotRequired[dict[str, int]]
    tournament: NotRequired[str]
    places: NotRequired[dict[str, int]]
    scores: NotRequired[dict[str, int]]
    teams: NotRequired[list[list[int]]]
    absent: NotRequired[list[int]]


class Result(_Result):
    players: list[Entrant]


class Played(Result):
    refunded: NotRequired[int]


class Item(TypedDict):
    """A line of a statement."""

    at: int
    kind: Literal["grant", "game", "refund", "tournament", "adjustment"]
    amount: int
    reason: str
    table: NotRequired[str | None]
    game: NotRequired[int | None]
    game_id: NotRequired[str | None]
    tournament: NotRequired[str]


class SeatView(TypedDict):
    seat: int
    player: str
    name: str
    bot: Level | None
    automated: bool
    stack: int
    bank_ms: int
    deadline: int | None
    timeouts: int
    dealt_in: bool
    sitting_out: bool
    leaving: bool
    preferences: dict[str, dict[str, Any]]


class You(TypedDict):
    seat: int
    turn: int
    hand: list[str]
    legal: list[Any]
    insight: Any
    entropy_fresh: bool
    committed: bool
    reveal: bool
    commitment: str | None
    revealed: bool
    missed_reveal: bool
    seat_at_risk: bool


class PauseView(TypedDict):
    since: int
    until: int | None
    status: Status


class PauseRequestView(TypedDict):
    id: int
    seat: int
    length_ms: int
    accepted_by: list[int]
    awaited: list[int]
    declined_by: int | None


class ProposalOutlook(TypedDict):
    proposal: int
    change: str
    adopted_in: int | None
    lapses: bool
    may_accept: list[int]
    awaited: list[int]


class View(TypedDict):
    id: str
    game: str
    name: str
    status: Status
    seq: int
    hash: str
    now: int
    created_at: int
    host: str | None
    max_seats: int
    listed: bool
    exhibition: bool
    turn_ms: int | None
    bank_ms: int
    pause_ms: int
    max_timeouts: int
    reveal_ms: int
    invited: list[str] | None
    games: int | None
    max_buy_in: int | None
    rematch: Rematch
    rated: bool
    hosted: bool
    tournament: str | None
    entry_fee: int
    options: dict[str, Any]
    closing: bool
    escrow: int
    seats: list[SeatView]
    teams: list[list[int]] | None
    game_number: int
    to_act: list[int]
    deadline: int | None
    next_deal_at: int | None
    to_reveal: list[int]
    lock_seq: int | None
    pausable: bool
    pause: PauseView | None
    pause_request: PauseRequestView | None
    rule_book: Any
    proposal_outlook: list[ProposalOutlook]
    state: Any
    last_result: Result | None
    you: You | None
    barred: bool


class Secret(TypedDict):
    salt: str
    data: dict[str, Any]


class Record(TypedDict):
    seq: int
    at: int
    type: str
    data: dict[str, Any]
    seal: NotRequired[str]
    secret: NotRequired[Secret]
    hash: str


class StoryLine(TypedDict):
    seq: int
    at: int
    kind: Literal["table", "game", "deal", "move", "money", "result", "clock", "fairness", "detail"]
    parts: list[Any]


class Story(TypedDict):
    items: list[StoryLine]
    through: int
    more: bool


class Accepted(TypedDict):
    """A command's id, and the last record that it caused."""

    type: Literal["accepted"]
    id: str
    seq: int
    hash: str


class Message(TypedDict):
    id: str
    at: int
    player: str
    name: str
    text: str
    spectator: bool
    game: int


class Party(Player):
    bot: bool


class Challenge(TypedDict):
    id: str
    challenger: Party
    opponent: Party
    settings: Settings
    entry_fee: int
    buy_in: int
    created_at: int
    expires_at: int
    status: Literal["open", "accepted", "declined", "cancelled", "expired"]
    table: str | None


class Turn(TypedDict):
    table: str
    name: str
    game: str
    turn: int
    deadline: int | None


class Seek(TypedDict):
    id: str
    game: str
    stake: int
    turn_ms: int
    buy_in: int
    rating: int
    since: int
    bots_at: int
    status: Literal["waiting", "paired", "seated", "failed"]
    table: str | None
    why_failed: str | None
    partner: NotRequired[str | None]


class Leader(TypedDict):
    player: str
    name: str
    bot: bool
    rating: int
    games: int
    deviation: int
    cautious: int


class RatingChange(TypedDict):
    at: int
    rating: int


class Rating(TypedDict):
    game: str
    rating: int
    deviation: int
    provisional: bool
    games: int
    wins: int
    draws: int
    losses: int
    history: list[RatingChange]


class _Terms(TypedDict, total=False):
    game: Required[str]
    format: Required[Format]
    entry_fee: int
    name: str | None
    listed: bool
    invited: list[str] | None
    max_entrants: int
    rounds: int | None
    prizes: list[int] | None
    turn_ms: int
    bank_ms: int
    pause_ms: int
    max_timeouts: int
    seats: int | None
    games: int
    rated: bool
    options: dict[str, Any]
    extra_games: int


class Terms(_Terms, total=False):
    starts_at: int | None


class NewTournament(_Terms, total=False):
    starts_at: int | str | None


Criterion = Literal[
    "disqualification", "play", "points", "withdrawal", "tie_break", "round", "forfeit",
    "place_at_table", "net", "seed", "shared",
]  # fmt: skip


class Participant(TypedDict):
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
    team: list[str] | None
    absent: bool
    disqualified: bool
    refunded: bool


class TournamentSummary(TypedDict):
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
    prizes: list[int]
    round: int
    rounds: int | None
    cancellation: Literal["host", "operator", "too_few", "never_started", "no_winner"] | None
    joined: bool
    table: str | None


class TournamentView(TournamentSummary):
    settings: Terms
    standings: list[Participant]
    left_out: list[str]
    tables: list[str]


class Placing(TypedDict):
    player: str
    points: int
    net: int
    eliminated: NotRequired[bool]
    forfeited: NotRequired[bool]
    place: NotRequired[int | None]
    outcome: NotRequired[Literal["won", "drawn", "lost", "walkover", "forfeited", "absent"] | None]
    played: NotRequired[bool]


class MatchView(TypedDict):
    table: str
    players: list[str]
    placings: list[Placing]
    decided_by: Literal["deciding_game", "seed"] | None


class RoundView(TypedDict):
    number: int
    is_open: bool
    matches: list[MatchView]
    byes: list[str]


class Entered(TypedDict):
    tournament: str
    name: str
    status: Stage
    round: int
    table: str | None


class Lock(TypedDict):
    seq: int
    head_seq: int
    head_hash: str


class NextDeal(TypedDict):
    table: str
    game_number: int
    commitment: str | None
    lock: Lock | None


class OpenRematch(TypedDict):
    table: str
    name: str


class OpenQuestion(TypedDict):
    table: str
    name: str
    wants: Literal["ruling", "agreement"]


class Notice(TypedDict):
    id: int
    at: int
    kind: str
    text: str
    read: bool
    table: NotRequired[str | None]
    tournament: NotRequired[str | None]


class Feed(TypedDict):
    type: Literal["feed"]
    now: int
    turns: list[Turn]
    tables: list[str]
    challenges: list[Challenge]
    seek: Seek | None
    tournaments: list[Entered]
    rematches: list[OpenRematch]
    questions: list[OpenQuestion]
    balance: int
    unread: int
    deals: NotRequired[list[NextDeal]]
    hang_ups: NotRequired[int]
    partial: NotRequired[bool]


class NamelessEntrant(TypedDict):
    seat: int
    player: str
    paid: int
    won: int


class GameResult(_Result):
    players: list[NamelessEntrant]


class Finisher(TypedDict):
    player: str
    prize: int


class _Entry(TypedDict):
    position: int
    hash: str
    seq: int
    at: int


class GameEntry(_Entry):
    type: Literal["game"]
    table: str
    number: int
    listed: bool
    result: GameResult


class TournamentEntry(_Entry):
    type: Literal["tournament"]
    tournament: str
    game: str
    listed: bool
    outcome: Literal["finished", "host", "operator", "too_few", "never_started", "no_winner"]
    standings: list[Finisher]


class AdjustmentEntry(_Entry):
    type: Literal["adjustment"]
    player: str
    amount: int
    reason: str


class AnnulmentEntry(_Entry):
    type: Literal["annulment"]
    reason: str
    table: NotRequired[str | None]
    game: NotRequired[int | None]
    player: NotRequired[str | None]


class RestoreEntry(_Entry):
    type: Literal["restore"]
    backup_at: int
    kept: int


class Rewind(TypedDict):
    at: int
    kept: int


class JournalPage(TypedDict):
    items: list[GameEntry | TournamentEntry | AdjustmentEntry | AnnulmentEntry | RestoreEntry]
    through: int
    size: int
    origin: str
    restores: list[Rewind]


class Proofs(TypedDict):
    checkpoint: str
    consistency: list[str]
    proofs: dict[str, str]
