"""Runs a pure tournament and its pure tables, standing in for the clock, the wallets and the workers.

cup = Director(4, format="knockout", entry_fee=100).start()
cup.decide_round(winner=min)  # results with no play, or
cup.play_round()              # real games, at random
"""

import random

from engine import tournament
from engine.messages import SERVICE, Funds, Lane, Order, Refusal
from engine.table import Inputs, deciding
from engine.table.values import MatchScore
from engine.testing import START, Driver
from engine.testing.driver import Commit
from engine.tournament import commands as c
from engine.tournament import standings, tables
from engine.tournament.settings import Terms

HOST = "host"


class MatchTable(Driver):
    def __init__(self, created):
        super().__init__(created.settings.game, seed=created.table)
        self.now = created.at
        made = deciding.first_commit(created, inputs := self.inputs())
        self.commits = [Commit(None, None, inputs, made.events, made.state)]

    @property
    def scores(self):
        return self.state.match.scores

    def play_out(self, absent=()):
        """Those who aren't absent move at random, until the table closes."""
        rng = random.Random(self.state.id)
        while self.state.status != "closed":
            waiting = self.view().to_act
            if present := [seat for seat in waiting if self.state.seats[seat].player not in absent]:
                self.play(present[0], rng.choice(self.legal(present[0])))
            else:
                self.run(Lane.CLOCK if waiting else Lane.CHORE)
        return self


class Director:
    """Entrants are called p1, p2 and so on."""

    def __init__(self, entrants=0, *, seed="5" * 64, game="videtwolle", format="knockout", **terms):
        self.now, self.tables = START, {}
        inputs = Inputs(self.now, seed)
        made = tournament.create("cup", HOST, Terms(game, format, **terms), inputs)
        if isinstance(made, Refusal):
            raise made
        self.commits = [Commit(None, None, inputs, made.events, made.state)]
        for number in range(1, entrants + 1):
            self.send(f"p{number}", c.Join())

    @property
    def state(self):
        return self.commits[-1].after

    @property
    def pairings(self):
        return self.state.rounds[-1].unfinished

    @property
    def order(self):
        return standings.in_order(self.state)

    def events(self, kind):
        return [event for commit in self.commits for event in commit.events if isinstance(event, kind)]

    def seed_of(self, player):
        return self.state.entrants[player].seed

    def refusal(self, by, command):
        """The code with which it is refused, or else None."""
        funds = Funds(f"{by}.{len(self.commits)}", by.title()) if isinstance(command, c.Join) else None
        order, inputs = Order(by, command, funds), Inputs(self.now, f"{len(self.commits):064x}")
        decision = tournament.decide(self.state, order, inputs)
        if isinstance(decision, Refusal):
            return decision.code
        self.commits.append(Commit(self.state, order, inputs, decision.events, decision.state))
        return getattr(decision.events[-1], "code", None)

    def send(self, by, command):
        assert self.refusal(by, command) is None
        return self

    def start(self):
        return self.send(HOST, c.Start())

    def report(self, table, scores, seq=1, hash=""):
        return self.send(SERVICE, c.RecordResult(table, seq, hash, tuple(scores)))

    def decide_round(self, winner=min):
        """`winner` picks one from the seeds at each table."""
        for pairing in self.pairings:
            best = winner([self.seed_of(player) for player in pairing.players])
            self.report(
                pairing.table,
                (
                    MatchScore(one, one, net=int(self.seed_of(one) == best), moved=True)
                    for one in pairing.players
                ),
            )
        return self

    def decide_all(self, winner=min):
        while self.state.status == "running":
            self.decide_round(winner)
        return self

    def open_tables(self):
        number = len(self.state.rounds)
        made = [MatchTable(tables.opening(self.state, number, one, self.now)) for one in self.pairings]
        self.tables |= {table.state.id: table for table in made}
        self.send(SERVICE, c.ConfirmTables(number))
        return made

    def play_round(self, absent=()):
        for table in self.open_tables():
            self.now = max(self.now, table.play_out(absent).now)
            self.report(table.state.id, table.scores)
        return self
