"""One game on its rules alone: no table, clocks or records."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

from engine.game import AnyGame, Cards, Chosen, DeckShuffled, GameOptions, Move, Query, Sight
from engine.messages import MAX_ISK, Event
from services.simulation.session import NOW


class BareGame:
    """The `Play` that training offers a game. All that it holds is immutable, so a shallow copy is a copy."""

    now = NOW

    def __init__(self, rules: AnyGame, options: GameOptions, seats: int, seed: int) -> None:
        self.rules, self.options, self.seed = rules, options, seed
        self.entry_fee = rules.entry_fee(options)
        self.paid = (self.entry_fee,) * seats
        self.winners: tuple[int, ...] | None = None
        """None until the game is over."""
        self._draws = 0
        self.state: Any = rules.begin(options, tuple(range(seats)), self.draw_lot(seats))
        rules.deal(self)
        self.to_act = self._deal_until_someone_acts()

    def play(self, seat: int, move: Move) -> None:
        self.rules.decide(self, seat, move)
        self.to_act = self._deal_until_someone_acts()

    def sight(self, seat: int) -> Sight:
        rules, state, stack = self.rules, self.state, self.stack(seat)
        return Sight(
            seat=seat,
            hand=rules.hand(state, seat),
            legal=rules.legal(state, seat, stack) if self.winners is None else (),
            state=rules.view(state),
            options=self.options,
            escrow=sum(self.paid),
            stack=stack,
            people=frozenset(),
            exhibition=True,
        )

    def gains(self) -> list[float]:
        """Each seat's net result, in entry fees. An Escrow that would roll over is shared by all."""
        paid = self.paid if self.entry_fee else [amount + 1 for amount in self.paid]
        winners = self.winners or range(len(paid))
        prize = sum(paid) / len(winners)
        return [
            (prize * (seat in winners) - amount) / (self.entry_fee or 1) for seat, amount in enumerate(paid)
        ]

    def emit(self, event: Event) -> None:
        self.state = self.rules.evolve(self.state, event)

    def stack(self, seat: int) -> int:
        return MAX_ISK * 1000 - self.paid[seat]

    def preference(self, seat: int, kind: type[Chosen]) -> Chosen | None:
        return None

    def charge(self, seat: int, amount: int) -> None:
        self.paid = (*self.paid[:seat], self.paid[seat] + amount, *self.paid[seat + 1 :])

    def shuffle(self, cards: Iterable[str]) -> tuple[str, ...]:
        draw = self.dice().random
        deck = tuple(sorted(sorted(cards), key=lambda _: draw()))  # twice as fast as `Random.shuffle`
        self.emit(DeckShuffled(self._draws, len(deck), Cards(deck)))
        return deck

    def draw_lot(self, among: int) -> int:
        return self.dice().randrange(among)

    def dice(self) -> Random:
        """Randomness that follows from the seed, and from how much has been drawn before."""
        self._draws += 1
        return Random(self.seed << 32 | self._draws)

    def ask_dealer(self, query: Query) -> None:
        if self.rules.rule_book:
            self.rules.rule_book.ruled(self, query, query.default)

    def end(self, winners: Sequence[int], reason: str) -> None:
        self.winners = tuple(winners)

    def _deal_until_someone_acts(self) -> int | None:
        """The lowest seat that is to act, or None once the game is over."""
        while self.winners is None:
            if seats := self.rules.to_act(self.state):
                return min(seats)
            self.rules.deal(self)
        return None
