"""Random sessions: mostly legal play, amid comings and goings, time-outs, outages, pauses and new rules."""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

from hypothesis import note
from hypothesis import strategies as st

from engine import shuffle
from engine import table as tables
from engine.game import AnyGame, Move
from engine.messages import OPERATOR, SERVICE, Command, Event, GameFault, Lane, Refusal
from engine.table import commands as c
from engine.table.events import GameFaultFound
from engine.table.house_rules import commands as b
from engine.table.state import Lock
from engine.testing.conformance import declarations
from engine.testing.driver import Commit, Driver, SeatOrPlayer

_DISTURBANCES = {
    "time_out": 12, "wait": 4, "outage": 4, "move_at_any_seat": 4, "unlisted_move": 6,
    "sit": 5, "leave": 5, "kick": 3, "sit_out_or_in": 5, "top_up": 3,
    "close": 0.5, "silent_day": 0.5, "change_house_rules": 8, "add_bot": 2, "pause": 3, "void": 1,
    "commit_entropy": 6, "expel": 1, "agree_to_pause": 3,
}  # fmt: skip
"""How often each disturbance happens, relative to the others."""


class Plan(NamedTuple):
    """How to play a random session.

    `unrest` is the share of steps that are disturbances, such as a time-out or a player leaving. With fewer
    `steps`, the same plan plays the start of the same session, which lets Hypothesis shorten a failure.
    """

    steps: int
    unrest: float
    settings: dict[str, Any]
    seed: int


def plans(game: AnyGame) -> st.SearchStrategy[Plan]:
    settings = {
        "seats": st.sampled_from(game.seats),
        "options": declarations.options(game),
        "turn_ms": st.sampled_from([30_000, 100, None]),
        "bank_ms": st.sampled_from([0, 5000]),
        "pause_ms": st.sampled_from([0, 5000]),
        "max_timeouts": st.sampled_from([5, 1, 2]),
    }
    return st.builds(
        Plan,
        steps=st.sampled_from([3, 10, 30, 60, 100, 150]),
        unrest=st.sampled_from([0.1, 0, 0.3, 0.5]),
        settings=st.fixed_dictionaries(settings),
        seed=st.integers(0, 2**32),
    )


class Session:
    """A plan for a game. It is played on first use, and the laws then share its commits."""

    def __init__(self, game: AnyGame, plan: Plan) -> None:
        self.game, self.plan = game, plan
        self._commits: Sequence[Commit] = ()

    @property
    def commits(self) -> Sequence[Commit]:
        if self._commits:
            _note_commands(self._commits)
        else:
            self._commits = played(self.game, self.plan).commits
        return self._commits

    @property
    def log(self) -> list[Event]:
        return [event for commit in self.commits for event in commit.events]


def played(game: AnyGame, plan: Plan, *, may_close: bool = True, loses_a_player: bool = False) -> Driver:
    """A driver that has played the plan. With `loses_a_player`, someone leaves during the first game."""
    players = _RandomPlayers(game, plan, may_close)
    try:
        players.play(loses_a_player)
    finally:
        _note_commands(players.table.commits)
    return players.table


def _note_commands(commits: Sequence[Commit]) -> None:
    """Has Hypothesis show these commands if the test fails."""
    note("\n".join(f"{order.by}: {order.command}" for _, order, *_ in commits if order))


class _FaultFindingDriver(Driver):
    """Fails the test on a `GameFault`. A real table would only refuse the move or void the game."""

    def attempt(self, who: SeatOrPlayer, command: Command) -> Refusal | None:
        refusal = super().attempt(who, command)
        assert not isinstance(refusal, GameFault), refusal.detail
        for event in self.commits[-1].events:
            assert not isinstance(event, GameFaultFound), event.detail
        return refusal


class _RandomPlayers:
    def __init__(self, game: AnyGame, plan: Plan, may_close: bool) -> None:
        self.table = _FaultFindingDriver(game.id, seed=plan.seed, **plan.settings)
        self.plan = plan
        self.may_close = may_close
        self.random = Random(plan.seed)
        self.entropy: dict[str, str] = {}
        """The entropy that players have committed to, by its commitment."""
        # Favouring some types of move reaches states that equal odds would rarely find.
        self.move_weights = {kind: self.random.choice([1, 4, 30]) for kind in game.moves}
        every_move = declarations.well_formed_moves(game, declarations.deck(self.table.state))
        self.unlisted = [moves for kind in game.moves if (moves := _unlisted(kind, every_move))]

    def play(self, loses_a_player: bool) -> None:
        for _ in range(self.table.state.size):
            self.seat_a_newcomer()
            while self.table.state.rules.rule_book and self.random.random() < 1.5 * self.plan.unrest:
                self.change_house_rules(self.random.choice(list(self.table.state.seats)))
        for _ in range(self.plan.steps):
            if self.table.state.status == "closed":
                return
            if loses_a_player and self.table.state.status == "playing" and self.random.random() < 0.5:
                self.table.attempt(self.random.choice(list(self.table.state.dealt.players)), c.Leave())
                loses_a_player = False
            self.disturb() if self.random.random() < self.plan.unrest else self.play_normally()

    def play_normally(self) -> None:
        table, state = self.table, self.table.state
        due_at = {due.lane: due.at for due in tables.due(state)}
        if Lane.CLOCK in due_at and due_at[Lane.CLOCK] <= table.now:
            table.run(Lane.CLOCK)
        elif state.book.questions:
            self.answer_as_dealer()
        elif state.lock:
            self.reveal_or_withhold(state.lock)
        elif Lane.TRANSFER in due_at:
            table.run(Lane.TRANSFER)
        elif Lane.CHORE in due_at:
            table.run(Lane.CHORE)
        elif state.status == "playing":
            self.move(list(state.dealt.clocks))
        elif len(state.seats) < state.size:
            self.seat_a_newcomer()
        else:
            seat = self.random.choice(list(state.seats))
            table.attempt(seat, c.SitIn())
            table.attempt(seat, c.TopUp(self.buy_in()))

    def disturb(self) -> None:
        table, state, random = self.table, self.table.state, self.random
        [what] = random.choices(list(_DISTURBANCES), list(_DISTURBANCES.values()))
        if state.status == "waiting" and state.escrow and not state.lock:
            what = random.choice(["close", "leave"])  # rollovers are rare, and refunds need one
        elif state.status in ("waiting", "settling") and state.rules.rule_book and random.random() < 0.5:
            what = "change_house_rules"  # the only time for a proposal, and it is short
        if not state.seats:
            self.seat_a_newcomer()
            return
        seat = random.choice(list(state.seats))
        match what:
            case "sit":
                self.seat_a_newcomer()
            case "time_out" if table.view().deadline:
                table.run(Lane.CLOCK)
            case "wait":
                table.wait(random.choice([1, 99, 4000, 31_000]))
            case "outage":
                table.outage(random.choice([500, 2001, 600_000]))
            case "move_at_any_seat":
                self.move(list(state.seats))
            case "unlisted_move" if self.unlisted:
                table.attempt(seat, random.choice(random.choice(self.unlisted)))
            case "leave":
                table.attempt(seat, c.Leave())
            case "kick":
                self.as_host(c.Kick(seat))
            case "expel":
                table.attempt(SERVICE, c.ExpelPlayer(state.seats[seat].player))
            case "sit_out_or_in":
                table.attempt(seat, c.SitIn() if state.seats[seat].sitting_out else c.SitOut())
            case "top_up":
                table.attempt(seat, c.TopUp(self.buy_in()))
            case "commit_entropy":
                table.attempt(seat, c.CommitEntropy(self.commitment()))
            case "change_house_rules" if state.rules.rule_book:
                self.change_house_rules(seat)
            case "add_bot":
                self.as_host(c.AddBot())
            case "pause":
                self.pause()
            case "agree_to_pause":
                self.agree_to_pause(seat)
            case "void":
                table.attempt(OPERATOR, c.Void())
            case "close" if self.may_close:
                self.as_host(c.Close())
            case "silent_day" if self.may_close:
                self.fall_silent()

    def commitment(self) -> str:
        entropy = str(self.random.random())
        self.entropy[shuffle.commitment(entropy)] = entropy
        return shuffle.commitment(entropy)

    def reveal_or_withhold(self, lock: Lock) -> None:
        seat, commitment = self.random.choice(list(lock.awaited.items()))
        if self.random.random() < 0.7:
            self.table.play(seat, c.RevealEntropy(self.entropy[commitment], self.commitment()))
        else:
            self.table.run(Lane.CLOCK)

    def change_house_rules(self, seat: int) -> None:
        table, book, random = self.table, self.table.state.book, self.random
        if book.proposals and random.random() < 0.7:
            kind = random.choice(
                [b.Dispute, b.Dispute, b.AcceptProposal, b.WithdrawDispute, b.WithdrawProposal]
            )
            table.attempt(seat, kind(random.choice(book.proposals).id))
        elif random.random() < 0.3 or table.state.status == "playing":
            self.as_host(b.NameDealer(random.choice(["Dealer", "Deputy", None])))
        elif varied := declarations.option_values(table.state.rules):
            name = random.choice(list(varied))
            table.attempt(seat, b.ProposeRules({name: random.choice(varied[name])}))

    def answer_as_dealer(self) -> None:
        book = self.table.state.book
        assert book.dealer  # only a Dealer is asked anything
        question = self.random.choice(book.questions)
        self.table.attempt(
            book.dealer.player, b.Rule(question.id, self.random.randint(0, question.query.most))
        )

    def pause(self) -> None:
        table, random = self.table, self.random
        table.play(OPERATOR, c.Pause())
        for _ in range(random.randrange(3)):
            random.choice([table.wait, table.outage])(random.choice([1, 4000, 600_000])).run_due()
        if random.random() < 0.3:
            self.seat_a_newcomer()
        if random.random() < 0.2:
            table.attempt(OPERATOR, c.Void())
        if table.state.pause:
            table.attempt(OPERATOR, c.Resume())

    def agree_to_pause(self, seat: int) -> None:
        table, random = self.table, self.random
        table.attempt(seat, c.RequestPause(random.choice([60_000, None])))
        while (asked := table.state.open_pause_request) and random.random() < 0.9:
            answer = c.AcceptPause if random.random() < 0.9 else c.DeclinePause
            table.attempt(table.state.awaited_for_pause(asked)[0], answer(asked.id))
        if table.state.pause and random.random() < 0.7:
            table.wait(4000).attempt(seat, random.choice([c.EndPause(), c.EndPause(), c.Leave()]))
        if table.state.pause:
            table.run(Lane.CLOCK)

    def fall_silent(self) -> None:
        if self.table.due(Lane.CLOCK):
            self.table.wait(max(0, (self.table.state.idle.deadline or 0) - self.table.now)).run(Lane.CLOCK)

    def move(self, seats: Sequence[int]) -> None:
        open_moves = [(seat, move) for seat in seats for move in tables.legal(self.table.state, seat)]
        if open_moves:
            weights = [self.move_weights[type(move)] for _, move in open_moves]
            self.table.wait(self.random.randrange(20)).attempt(*self.random.choices(open_moves, weights)[0])

    def as_host(self, command: Command) -> None:
        self.table.attempt(self.table.state.host or "nobody", command)

    def seat_a_newcomer(self) -> None:
        commitment = self.commitment() if self.random.random() < self.plan.unrest else None
        self.table.attempt(f"p{len(self.table.commits)}", c.Sit(self.buy_in(), commitment=commitment))

    def buy_in(self) -> int:
        return max(1, self.table.state.entry_fee * self.random.choice([1, 3, 200, 200]))


def _unlisted(kind: Any, moves: Sequence[Move]) -> list[Move]:
    return [move for move in moves if type(move) is kind and not kind.LISTED]
