"""Plays a club's tables through the real engine, in memory. All of it follows from one seed."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

from engine import shuffle
from engine import table as tables
from engine.messages import MAX_ISK, SERVICE, Command, Decision, Funds, Order, Refusal, Stake
from engine.table import Inputs, Table
from engine.table import commands as c
from engine.table.hosting import bots
from engine.table.settings import Settings
from engine.videtwolle import messages as videtwolle
from engine.videtwolle.cards import DECK

OPENING = 1_704_067_200_000
"""When the club's first game begins."""
WALLET = 10_000
"""The ISK with which each account is opened."""

_SHORT_GAMES: dict[str, dict[str, Any]] = {
    "videtwolle": {},
    "vidrasso": {"target": 1},
    "vswp": {"max_hands": 3},
}


class Member(NamedTuple):
    id: str
    name: str
    skill: float = 0.0
    """How often they make the strong bot's move. Otherwise they move at random."""
    misses: float = 0.0
    """How often they miss a reveal."""
    throws: bool = False
    """Whether they lose on purpose."""
    walks: bool = False
    """Whether they leave without a move."""


class Club:
    """Gives each table's commits to `on_table`, once the table has closed."""

    def __init__(self, seed: int, on_table: Callable[[list[Decision[Table]]], None]) -> None:
        self.random = Random(seed)
        self.members: list[Member] = []
        self.now = OPENING
        self._on_table = on_table
        self._commits: list[Decision[Table]] = []
        self._entropy: dict[str, str] = {}

    def join(
        self, name: str, skill: float = 0.0, misses: float = 0.0, throws: bool = False, walks: bool = False
    ) -> Member:
        self.members.append(Member(self._hex(16), name, skill, misses, throws, walks))
        return self.members[-1]

    def play(
        self,
        game: str,
        members: Sequence[Member],
        games: int = 1,
        *,
        stake: int = 10,
        house_bots: int = 0,
        top_card: str = "",
        **settings: Any,
    ) -> None:
        """With `top_card`, nobody adds entropy, and the service picks a first seed that puts it on top."""
        options = _SHORT_GAMES[game] | {"build_cost" if game == "videtwolle" else "stake": stake}
        chosen = Settings(game, seats=len(members) + house_bots, games=games, options=options, **settings)
        seed = self._seed_that_deals(top_card, len(members)) if top_card else self._hex(64)
        self._commits = []
        self._keep(tables.create(self._hex(24), members[0].id, chosen, Inputs(self.now, seed)))
        for member in members:
            sit = c.Sit(MAX_ISK // 100, commitment=None if top_card else self._promise(member))
            self._send(member.id, sit, Funds(self._hex(24), member.name))
        for _ in range(house_bots):
            self._send(
                members[0].id, c.AddBot("random"), Funds(self._hex(24), "", Stake(self._hex(16), 1000))
            )
        while self._table.status != "closed":
            self._step({member.id: member for member in members})
        self._on_table(self._commits)

    @property
    def _table(self) -> Table:
        return self._commits[-1].state

    def _step(self, members: dict[str, Member]) -> None:
        table = self._table
        if table.lock:
            self._reveal([members[table.seats[seat].player] for seat in table.lock.awaited])
        elif table.status == "playing" and table.dealt.clocks:
            self._take_turn(min(table.dealt.clocks), members)
        else:
            self._do_due_work()

    def _reveal(self, awaited: list[Member]) -> None:
        missing = [member for member in awaited if self.random.random() < member.misses]
        for member in (one for one in awaited if one not in missing):
            self._send(member.id, c.RevealEntropy(self._entropy[member.id], self._promise(member)))
        while self._table.lock:
            self._do_due_work()
        for member in missing:
            self._send(member.id, c.CommitEntropy(self._promise(member)))

    def _take_turn(self, seat: int, members: dict[str, Member]) -> None:
        table = self._table
        member = members.get(player := table.seats[seat].player, Member(player, "A house bot"))
        if member.walks:
            self._send(player, c.Leave())
        elif table.rules.id != "videtwolle" and any(one.throws for one in members.values()):
            # The accomplices risk nothing, and the one who is to lose leaves after a move.
            self._send(player, tables.legal(table, seat)[0])
            if member.throws and self._table.status == "playing":
                self._send(player, c.Leave())
        elif member.throws:
            self._send(player, self._shed_white_cards(seat))
        elif self.random.random() < member.skill:
            self._send(player, bots.bot_for(table.rules, "strong")(bots.sight(table, seat), self.random))
        else:
            self._send(player, self.random.choice(tables.legal(table, seat)))

    def _shed_white_cards(self, seat: int) -> Command:
        """In Videtwolle, a hand with no white can't win."""
        sight = bots.sight(self._table, seat)
        if videtwolle.Ready() not in sight.legal:
            return videtwolle.Discard(max(sight.hand))  # white sorts last
        is_done = max(sight.hand)[0] != "W" or videtwolle.Build() not in sight.legal
        return videtwolle.Ready() if is_done else videtwolle.Build()

    def _do_due_work(self) -> None:
        due = min((one for one in tables.due(self._table) if one.command), key=lambda one: one.at)
        assert due.command
        self.now = max(self.now, due.at)
        self._send(SERVICE, due.command)

    def _send(self, by: str, command: Command, funds: Funds | None = None) -> None:
        self.now += self.random.randrange(200, 3000)
        self._keep(tables.decide(self._table, Order(by, command, funds), Inputs(self.now, self._hex(64))))

    def _keep(self, decision: Decision[Table] | Refusal) -> None:
        if isinstance(decision, Refusal):
            raise decision
        self._commits.append(decision)

    def _promise(self, member: Member) -> str:
        self._entropy[member.id] = self._hex(16)
        return shuffle.commitment(self._entropy[member.id])

    def _seed_that_deals(self, top_card: str, seats: int) -> str:
        while shuffle.shuffled(DECK, shuffle.key(seed := self._hex(64), [""] * seats), 1)[0] != top_card:
            pass
        return seed

    def _hex(self, digits: int) -> str:
        return self.random.randbytes(digits // 2).hex()
