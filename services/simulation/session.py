"""Bots play each other at one pure table, with no Redis, clock or network."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from random import Random
from typing import Any

import msgspec
from msgspec import Struct

from engine import table as tables
from engine.messages import MAX_ISK, SERVICE, Command, Decision, Funds, Level, Order, Refusal, Stake
from engine.table import Inputs, Table, bots
from engine.table import commands as c
from engine.table.seating import MOST_FOR_A_BOT
from engine.table.settings import Settings
from engine.table.values import Result
from events.log.record import GENESIS
from services.commit.codec import any_command
from services.simulation.estimates import Estimate, mean, rate

NOW = 1_704_067_200_000
"""Time stands still, on a Monday, since a rule may depend on the day."""

_HOST = "simulation"

Strategy = Callable[[dict[str, Any]], dict[str, Any]]
"""Takes a view as the API gives it, and returns a move as the API takes it."""

Witness = Callable[[Table | None, Decision[Table]], None]
"""Is shown each commit, and the table before it."""


class SimulationError(Exception):
    """Why the games can't be played, in one line."""


class Contestant(Struct, frozen=True):
    name: str
    plays: Level | Strategy


class Score(Struct, frozen=True):
    """One contestant's results. A shared win counts for each winner."""

    seat: int
    bot: str
    wins: int
    win_rate: Estimate
    net_isk: int
    net_isk_per_game: Estimate


class Summary(Struct, frozen=True):
    game: str
    seed: int
    games: int
    rollovers: int
    scores: list[Score]


def simulate(
    game: str,
    contestants: Sequence[Contestant],
    games: int,
    seed: int,
    options: Mapping[str, Any] | None = None,
    witness: Witness = lambda before, decision: None,
) -> Summary:
    """Plays the games, with one seat for each contestant. The same arguments give the same summary."""
    settings = Settings(game, seats=len(contestants), turn_ms=None, pause_ms=0, options=dict(options or {}))
    session = _Session(settings, contestants, seed, witness)
    wins, rollovers = [0] * len(contestants), 0
    nets: list[list[int]] = [[] for _ in contestants]
    for _ in range(games):
        result = session.play_game()
        rollovers += not result.winners
        for entrant in result.players:
            wins[entrant.seat] += entrant.seat in result.winners
            nets[entrant.seat].append(entrant.won - entrant.paid)
    session.close()
    scores = [
        Score(seat, contestant.name, wins[seat], rate(wins[seat], games), sum(nets[seat]), mean(nets[seat]))
        for seat, contestant in enumerate(contestants)
    ]
    return Summary(game, seed, games, rollovers, scores)


class _Session:
    """Stands in for the wallets, the workers and the players' clients."""

    def __init__(
        self, settings: Settings, contestants: Sequence[Contestant], seed: int, witness: Witness
    ) -> None:
        self._contestants, self._seed, self._witness = contestants, seed, witness
        self._dice = [Random(f"{seed}:dice:{seat}") for seat in range(len(contestants))]
        inputs = Inputs(NOW, self._hex("game", 1))
        created = tables.create(self._hex("table", 0)[:24], _HOST, settings, inputs, exhibition=True)
        if isinstance(created, Refusal):
            raise SimulationError(created.detail)
        if created.state.entry_fee > MOST_FOR_A_BOT:
            raise SimulationError(f"Bots play for at most {MOST_FOR_A_BOT} ISK a game.")
        if any(one.plays == "strong" for one in contestants):
            try:
                bots.level_for(created.state.rules, "strong")
            except Refusal as refusal:
                raise SimulationError(refusal.detail) from None
        witness(None, created)
        self._table = created.state
        self._moves = any_command(*self._table.rules.moves)
        for seat, contestant in enumerate(contestants):
            self._seat(self._hex("player", seat)[:16], f"Player {seat}", contestant)

    def play_game(self) -> Result:
        if self._table.status == "waiting":
            self._top_up()
            self._commit(SERVICE, c.Deal())
        while self._table.status == "playing":
            if on_the_clock := self._table.dealt.clocks:
                self._move(min(on_the_clock))
            else:
                self._commit(SERVICE, c.Deal())
        self._commit(SERVICE, c.Settle())
        if self._table.last_result is None:
            raise ValueError("a game was settled without a result")
        return self._table.last_result

    def close(self) -> None:
        self._commit(_HOST, c.Close())

    def _seat(self, player: str, name: str, contestant: Contestant) -> None:
        if isinstance(contestant.plays, str):
            self._commit(_HOST, c.AddBot(contestant.plays), self._funds(name, Stake(player, MAX_ISK)))
        else:
            self._commit(player, c.Sit(MAX_ISK), self._funds(name))

    def _top_up(self) -> None:
        for seat in self._table.seats.values():
            if seat.stack < MAX_ISK // 2:
                self._commit(seat.player, c.TopUp(MAX_ISK - seat.stack), self._funds(seat.name))

    def _move(self, seat: int) -> None:
        contestant, player = self._contestants[seat], self._table.seats[seat].player
        who = f"In game {self._table.dealt.number}, {contestant.name} (seat {seat})"
        if isinstance(contestant.plays, str):
            move: Command = bots.choose(self._table, seat, self._dice[seat])
        else:
            move = self._ask(contestant.plays, player, who)
        try:
            self._commit(player, move)
        except Refusal as refusal:
            legal = ", ".join(map(_json, tables.legal(self._table, seat)))
            raise SimulationError(
                f"{who} sent {_json(move)}, which was refused: {refusal} Legal: {legal}"
            ) from None

    def _ask(self, strategy: Strategy, player: str, who: str) -> Command:
        view = msgspec.json.decode(msgspec.json.encode(tables.view(self._table, player, GENESIS.hash, NOW)))
        try:
            answer = strategy(view)
        except (Exception, SystemExit) as error:
            raise SimulationError(f"{who} crashed: {described(error)}") from None
        try:
            return msgspec.convert(answer, self._moves)
        except msgspec.ValidationError as error:
            raise SimulationError(
                f"{who} returned {answer!r:.200}, which is no move of this game: {error}."
            ) from None

    def _commit(self, by: str, command: Command, funds: Funds | None = None) -> None:
        # A seed depends on its game's number alone, so a changed bot meets the same deals.
        promised = self._table.next_seed
        inputs = Inputs(NOW, self._hex("game", promised.game + 1 if promised else 1))
        decision = tables.decide(self._table, Order(by, command, funds), inputs)
        if isinstance(decision, Refusal):
            raise decision
        self._witness(self._table, decision)
        self._table = decision.state

    def _funds(self, name: str, stake: Stake | None = None) -> Funds:
        return Funds(self._hex("transfer", self._table.seq)[:24], name, stake)

    def _hex(self, purpose: str, number: int) -> str:
        return sha256(f"{self._seed}:{purpose}:{number}".encode()).hexdigest()


def described(error: BaseException) -> str:
    """An exception in someone's own code, and where it was raised."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = "" if frame.filename.startswith("<") else f" ({frame.filename}, line {frame.lineno})"
    return f"{type(error).__name__}: {error}{place}"


def _json(move: Command) -> str:
    return msgspec.json.encode(move).decode()
