"""One game on its rules alone: no table, clocks or records."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from statistics import fmean
from typing import Any

from engine.ending import BySeat, Ending, checked
from engine.game import AnyGame, Cards, Chosen, DeckShuffled, GameOptions, Move, Query, Sight
from engine.messages import MAX_ISK, Event, GameFault
from services.simulation.session import NOW


class BareGame:
    """Implements the engine's `Play` for training. Its fields are immutable, so a shallow copy is enough."""

    now = NOW

    def __init__(self, rules: AnyGame, options: GameOptions, seats: int, seed: int) -> None:
        self.rules, self.options, self.seed = rules, options, seed
        self.entry_fee = rules.entry_fee(options)
        self.paid = (self.entry_fee,) * seats
        self.teams = rules.teams_of(options, range(seats))
        self.ending: Ending | None = None
        """None until the game is over."""
        self._is_played_for_places = False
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
            legal=rules.legal(state, seat, stack) if self.ending is None else (),
            state=rules.view(state),
            options=self.options,
            escrow=sum(self.paid),
            stack=stack,
            people=frozenset(),
            exhibition=True,
        )

    def gains(self) -> list[float]:
        """Each seat's net result, in entry fees. A team's members all get their mean."""
        paid = self.paid if self.entry_fee else [amount + 1 for amount in self.paid]
        weights = self._weights()
        gains = [
            (sum(paid) * weights.get(seat, 0) / sum(weights.values()) - amount) / (self.entry_fee or 1)
            for seat, amount in enumerate(paid)
        ]
        means = {seat: fmean(gains[one] for one in team) for team in self.teams for seat in team}
        return [means.get(seat, gain) for seat, gain in enumerate(gains)]

    def _weights(self) -> Mapping[int, float]:
        """Each seat's share of the Escrow: equal if it would roll over, and by place in a free game."""
        if self.ending and self._is_played_for_places:
            places = list(self.ending.places.values())
            return {  # a point for each other seat that is behind, and half for each that is level
                seat: sum(other > own for other in places) + (places.count(own) - 1) / 2
                for seat, own in self.ending.places.items()
            }
        return (self.ending and self.ending.shares) or dict.fromkeys(range(len(self.paid)), 1)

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
        """A random generator that depends only on the seed and on how many numbers have been drawn."""
        self._draws += 1
        return Random(self.seed << 32 | self._draws)

    def ask_dealer(self, query: Query) -> None:
        if self.rules.rule_book:
            self.rules.rule_book.ruled(self, query, query.default)

    def play_on_for(self, seat: int) -> None:
        raise GameFault(f"it had the table play on for seat {seat!r}, which hasn't left")

    def end(
        self,
        winners: Sequence[int],
        reason: str,
        places: BySeat | None = None,
        scores: BySeat | None = None,
        shares: BySeat | None = None,
    ) -> None:
        self.ending = checked(range(len(self.paid)), self.teams, winners, places, scores, shares)
        self._is_played_for_places = places is not None and shares is None and not self.entry_fee

    def _deal_until_someone_acts(self) -> int | None:
        """The lowest seat that is to act, or None once the game is over."""
        while self.ending is None:
            if seats := self.rules.to_act(self.state):
                return min(seats)
            self.rules.deal(self)
        return None
