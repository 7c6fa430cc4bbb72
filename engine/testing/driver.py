"""Plays a pure table of any game, standing in for the clock, the wallets and the workers.

table = seated(game_id, stacks=[100, 100], deck="the top cards, in order", turn_ms=1000)
table.play(0, SomeMove()).wait(400).play(1, SomeMove())
assert table.refusal(0, SomeMove()) == "not_your_turn"
"""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from typing import Any, NamedTuple, Self, TypeVar
from unittest.mock import patch

from engine import shuffle
from engine import table as tables
from engine.game import Move
from engine.messages import SERVICE, Command, Due, Event, Funds, Lane, Order, Refusal, Stake
from engine.table import Gap, Inputs, Table
from engine.table import commands as c
from engine.table import events as e
from engine.table.flow.commitment_wait import holds_the_deal
from engine.table.seats.seating import bot_stack
from engine.table.settings import Settings
from engine.table.viewing import View, You

PLAYERS = ("ann", "bob", "cat", "dan", "eve", "fay", "gus", "hal", "ivy", "jon")
"""SeatOrPlayer `seated` puts in seats 0, 1, 2 and so on. Ann makes the table."""

START = 1_800_000_000_000

SeatOrPlayer = int | str
"""A seat number, or a player's id."""

Wanted = TypeVar("Wanted", bound=Event)


class Commit(NamedTuple):
    """One decision: its inputs, so that it can be made again, and its outcome."""

    before: Table | None
    order: Order | None
    inputs: Inputs
    events: list[Event]
    after: Table


class Driver:
    """Drives one table, which starts empty. Keywords that aren't table settings are the game's options."""

    def __init__(self, game: str, *, seed: int = 0, exhibition: bool = False, **choices: Any) -> None:
        settings = {name: choices.pop(name) for name in Settings.__struct_fields__ if name in choices}
        self.now = START
        self.gaps: tuple[Gap, ...] = ()
        self.reachable_at: int | None = None
        self.commits: list[Commit] = []
        self._seed = seed
        self._decks: deque[Sequence[str]] = deque()
        self._lots: deque[int] = deque()
        inputs = self.inputs()
        chosen = Settings(game, **{"options": choices, **settings})
        created = tables.create("t1", PLAYERS[0], chosen, inputs, exhibition)
        if isinstance(created, Refusal):
            raise created
        self.commits.append(Commit(None, None, inputs, created.events, created.state))

    # Looking

    @property
    def state(self) -> Table:
        return self.commits[-1].after

    @property
    def log(self) -> list[Event]:
        return [event for commit in self.commits for event in commit.events]

    @property
    def stacks(self) -> list[int]:
        return [seat.stack for seat in self.state.seats.values()]

    def events(self, *types: type[Wanted]) -> list[Wanted]:
        return [event for event in self.log if isinstance(event, types)]

    def view(self, who: SeatOrPlayer | None = None) -> View:
        return tables.view(self.state, None if who is None else self._player(who), head="", now=self.now)

    def hand(self, who: SeatOrPlayer) -> list[str]:
        return list(self._you(who).hand)

    def legal(self, who: SeatOrPlayer) -> list[Move]:
        return list(self._you(who).legal)

    def due(self, lane: Lane) -> Due | None:
        return next((due for due in tables.due(self.state) if due.lane == lane), None)

    # Rigging

    def stack_deck(self, top: str | Sequence[str]) -> Self:
        """The next shuffle puts these cards first, and the rest after them in sorted order."""
        self._decks.append(top.split() if isinstance(top, str) else top)
        return self

    def fix_lots(self, *drawn: int) -> Self:
        """Sets the outcomes of the next lots. A table's first lot picks the lead among those dealt in."""
        self._lots.extend(drawn)
        return self

    # Acting

    def play(self, who: SeatOrPlayer, *commands: Command) -> Self:
        """Sends moves or table commands, and raises the Refusal if one is refused."""
        for command in commands:
            if refusal := self.attempt(who, command):
                raise refusal
        return self

    def sit(self, player: str, buy_in: int = 1000, **details: Any) -> Self:
        return self.play(player, c.Sit(buy_in, **details))

    def refusal(self, who: SeatOrPlayer, command: Command) -> str | None:
        """The code with which a command is refused, or a buy-in is turned away. None if it works."""
        if refusal := self.attempt(who, command):
            return refusal.code
        outcome = self.commits[-1].events[-1]
        return outcome.code if isinstance(outcome, e.BuyInRejected) else None

    def attempt(self, who: SeatOrPlayer, command: Command) -> Refusal | None:
        """Commits the command, or returns its Refusal."""
        by = self._player(who)
        paid = isinstance(command, c.BuyIn)
        stake = Stake(f"bot{len(self.commits)}", bot_stack(self.state)) if type(command) is c.AddBot else None
        order = Order(by, command, Funds(f"{by}.{len(self.commits)}", by.title(), stake) if paid else None)
        inputs = self.inputs()
        with self._rigged():
            decision = tables.decide(self.state, order, inputs)
        if isinstance(decision, Refusal):
            return decision
        self.commits.append(Commit(self.state, order, inputs, decision.events, decision.state))
        return None

    # Time and workers

    def wait(self, ms: int) -> Self:
        """Time passes, and no worker runs."""
        self.now += ms
        return self

    def outage(self, ms: int) -> Self:
        """Time passes in which no player can reach the service."""
        self.gaps += (Gap(self.now, self.now + ms),)
        return self.wait(ms)

    def run(self, lane: Lane) -> list[Event]:
        """Waits for the next thing due in a lane, does it as a worker would, and returns its events."""
        due = self.due(lane)
        assert due, f"nothing is due in the {lane} lane"
        self.now = max(self.now, due.at)
        self.play(SERVICE, due.command or c.ConfirmTransfer(next(iter(self.state.outbox))))
        return self.commits[-1].events[1:]

    def run_due(self) -> Self:
        """Does all the work that is due by now, oldest first."""
        while overdue := [due for due in tables.due(self.state) if due.at <= self.now]:
            self.run(min(overdue, key=lambda due: due.at).lane)
        return self

    def time_out(self) -> Self:
        """Waits for the earliest deadline, and has it enforced."""
        while any(isinstance(event, e.ClockExtended) for event in self.run(Lane.CLOCK)):
            pass
        return self

    def settle(self) -> list[Event]:
        """Settles the finished game. Returns the events that paid out, rolled over or refunded Escrow."""
        assert self.state.status == "settling", "no game is waiting to be settled"
        of_escrow = e.EscrowPaid | e.EscrowRolledOver | e.EscrowRefunded
        return [event for event in self.run(Lane.CHORE) if isinstance(event, of_escrow)]

    def deal(self, deck: str | Sequence[str] | None = None) -> Self:
        """Goes on to the next game or hand, settling first if need be."""
        if self.state.status == "settling":
            self.settle()
        while holds_the_deal(self.state):  # the wait for commitments runs out
            self.run(Lane.CLOCK)
        if deck:
            self.stack_deck(deck)
        self.run(Lane.CHORE)
        return self

    def inputs(self) -> Inputs:
        seed = sha256(f"{self._seed}:{len(self.commits)}".encode()).hexdigest()
        return Inputs(self.now, seed, self.gaps, self.reachable_at)

    def _you(self, who: SeatOrPlayer) -> You:
        you = self.view(who).you
        assert you, f"{who} has no seat"
        return you

    def _player(self, who: SeatOrPlayer) -> str:
        return self.state.seats[who].player if isinstance(who, int) else who

    @contextmanager
    def _rigged(self) -> Iterator[None]:
        if not self._decks and not self._lots:
            yield
            return
        fair_shuffle, fair_lot = shuffle.shuffled, shuffle.lot

        def shuffled(cards: Iterable[str], key: str, counter: int) -> tuple[str, ...]:
            return _on_top(self._decks.popleft(), cards) if self._decks else fair_shuffle(cards, key, counter)

        def lot(among: int, key: str, counter: int) -> int:
            return self._lots.popleft() if self._lots else fair_lot(among, key, counter)

        with patch.multiple(shuffle, shuffled=shuffled, lot=lot):
            yield


def seated(
    game: str,
    stacks: Sequence[int] = (1000, 1000),
    *,
    deck: str | Sequence[str] | None = None,
    lots: Sequence[int] = (0,),
    **choices: Any,
) -> Driver:
    """A table with a player for each stack, and seat 0 to lead. If that fills it, the game has begun."""
    table = Driver(game, **{"seats": len(stacks), **choices}).fix_lots(*lots)
    if deck:
        table.stack_deck(deck)
    for player, stack in zip(PLAYERS, stacks, strict=False):
        table.sit(player, stack)
    return table


def _on_top(top: Sequence[str], shuffled: Iterable[str]) -> tuple[str, ...]:
    cards = Counter(shuffled)
    missing = Counter(top) - cards
    assert not missing, f"{' '.join(missing)} can't be stacked: not among the cards being shuffled"
    return (*top, *sorted((cards - Counter(top)).elements()))
