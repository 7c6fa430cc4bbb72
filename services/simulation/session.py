"""Bots play each other at one table in memory, with no Redis, clock or network."""

import random
import traceback
from collections.abc import Callable, Sequence
from hashlib import sha256
from random import Random
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from engine import table as tables
from engine.messages import MAX_ISK, SERVICE, Command, Decision, Funds, Level, Order, Refusal, Stake
from engine.table import Inputs, Table
from engine.table import commands as c
from engine.table.draft import Draft
from engine.table.events import GameStarted
from engine.table.flow import life_cycle
from engine.table.hosting import bots
from engine.table.seats.seating import MOST_FOR_A_BOT
from engine.table.settings import Settings
from engine.table.values import Result, Seed
from events.log.record import GENESIS
from services.platform.commit.codec import any_command

NOW = 1_704_067_200_000
"""The time of every simulated record. It is fixed, on a Monday, since a rule may depend on the day."""

_HOST = "simulation"

Strategy = Callable[[dict[str, Any]], dict[str, Any]]
"""Takes a view as the API gives it, and returns a move as the API takes it."""

OnCommit = Callable[[Table | None, Decision[Table]], None]
"""A callback that is given the table before each commit, and the commit."""


class SimulationError(Exception):
    """Why the games can't be played, in one line."""


class Contestant(Struct, frozen=True):
    name: str
    plays: Level | Strategy


class PlayedGame(Struct, frozen=True):
    """One game, with all that it takes to play it again at another table."""

    number: int
    carried: int
    """The Escrow that rolled over into this game from earlier ones."""
    moves: list[tuple[int, Command]]
    result: Result


class SimulatedTable:
    """Drives the engine's table, standing in for the wallets, the workers and the players' clients."""

    def __init__(
        self,
        settings: Settings,
        contestants: Sequence[Contestant],
        seed: int,
        on_commit: OnCommit | None = None,
    ) -> None:
        self._contestants, self._seed, self._on_commit = contestants, seed, on_commit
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
        if on_commit:
            on_commit(None, created)
        self._table = created.state
        self._moves = any_command(*self._table.rules.moves)
        for seat, contestant in enumerate(contestants):
            self._seat(self._hex("player", seat)[:16], f"Player {seat}", contestant)

    def play_game(self, known_moves: Sequence[tuple[int, Command]] = ()) -> PlayedGame:
        """Plays the next game. Its deal and the bots' dice depend only on the seed and its number."""
        if self._table.status == "waiting":
            self._top_up()
            self._commit(SERVICE, c.Deal())
        game, moves = self._table.dealt, list[tuple[int, Command]]()
        carried = self._table.escrow - sum(game.paid.values())
        random.seed(f"{self._seed}:{game.number}")  # a user's bot may use the global generator
        dice = [Random(f"{self._seed}:dice:{game.number}:{seat}") for seat in game.players]
        while self._table.status == "playing":
            if not (on_the_clock := self._table.dealt.clocks):
                self._commit(SERVICE, c.Deal())
            elif known_moves:
                seat, move = known_moves[len(moves)]
                self._commit(self._table.seats[seat].player, move)
                moves.append((seat, move))
            else:
                moves.append((seat := min(on_the_clock), self._move(seat, dice[seat])))
        self._commit(SERVICE, c.Settle())
        if self._table.last_result is None:
            raise ValueError("a game was settled without a result")
        return PlayedGame(game.number, carried, moves, self._table.last_result)

    def skip_to(self, number: int, carried: int) -> None:
        """Deals game `number` as if the earlier games had been played, and had left `carried` in Escrow."""
        table, draft = self._table, Draft(self._table, Inputs(NOW, self._hex("game", number + 1)))
        seats = tuple(replace(seat, stack=MAX_ISK) for seat in table.seats.values())
        paid_in = {seats[0].player: carried} if carried else {}
        started = GameStarted(
            number=number,
            version=table.rules.version,
            at=NOW,
            seq=table.seq + 1,
            seed_seq=table.seq,
            players=tuple(table.seats),
            lead=(table.dealt.lead + number - table.dealt.number) % len(seats),
            table=replace(table.standing, seats=seats, carried=paid_in, places=(), last_result=None),
            secret=Seed(self._hex("game", number)),
        )
        draft.emit(started)
        life_cycle.open_game(draft)
        self._table = draft.table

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

    def _move(self, seat: int, dice: Random) -> Command:
        contestant, player = self._contestants[seat], self._table.seats[seat].player
        who = f"In game {self._table.dealt.number}, {contestant.name} (seat {seat})"
        if isinstance(contestant.plays, str):
            move: Command = bots.choose(self._table, seat, dice)
        else:
            move = self._ask(contestant.plays, player, who)
        try:
            self._commit(player, move)
        except Refusal as refusal:
            legal = ", ".join(map(_json, tables.legal(self._table, seat)))
            raise SimulationError(
                f"{who} sent {_json(move)}, which was refused: {refusal} Legal: {legal}"
            ) from None
        return move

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
        # A seed depends only on its game's number, so a changed bot is tested on the same deals.
        promised = self._table.next_seed
        inputs = Inputs(NOW, self._hex("game", promised.game + 1 if promised else 1))
        decision = tables.decide(self._table, Order(by, command, funds), inputs)
        if isinstance(decision, Refusal):
            raise decision
        if self._on_commit:
            self._on_commit(self._table, decision)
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
