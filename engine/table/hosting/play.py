"""The table's implementation of `Play`. It raises `GameFault` if a game's code misuses it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec import convert

from engine import ending, shuffle
from engine.ending import BySeat
from engine.game import Cards, Chosen, DeckShuffled, Query
from engine.messages import Event, GameFault
from engine.table import events as e
from engine.table import hooks
from engine.table.draft import Draft
from engine.table.flow import escrow, results
from engine.table.seats import matches
from engine.table.values import FORFEITED, VOIDED, Seat


class TablePlay:
    """The `Play` that a table offers its game."""

    __slots__ = ("_checks", "_draft")

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._checks = draft.table.ruleset.checks_the_game

    @property
    def state(self) -> Any:
        return self._draft.table.dealt.state

    @property
    def now(self) -> int:
        return self._draft.now

    def emit(self, event: Event) -> None:
        if self._checks and type(event) not in self._draft.table.rules.events:
            raise GameFault(f"it emitted {type(event).__name__}, which isn't among its `events`")
        self._draft.emit(event)

    def stack(self, seat: int) -> int:
        return self._draft.table.seats[seat].stack

    def preference(self, seat: int, kind: type[Chosen]) -> Chosen | None:
        choice = self._draft.table.seats[seat].preferences.get(kind.TYPE)
        return None if choice is None else convert(choice, kind)

    def charge(self, seat: int, amount: int) -> None:
        if self._checks:
            self._require_running("charged a seat")
            if not ending.is_whole(amount) or amount < 0:
                raise GameFault(f"it charged {amount!r} ISK, which is negative or no whole number")
            if not ending.is_whole(seat) or seat not in self._draft.table.dealt.players:
                raise GameFault(f"it charged {seat!r}, which is no seat that was dealt in")
        escrow.charge(self._draft, int(seat), int(amount))

    def shuffle(self, cards: Iterable[str]) -> tuple[str, ...]:
        key, counter = self._next_draw()
        deck = shuffle.shuffled(cards, key, counter)
        self._draft.emit(DeckShuffled(counter, len(deck), Cards(deck)))
        return deck

    def draw_lot(self, among: int) -> int:
        key, counter = self._next_draw()
        drawn = shuffle.lot(among, key, counter)
        self._draft.emit(e.LotDrawn(counter, among, drawn))
        return drawn

    def ask_dealer(self, query: Query) -> None:
        hooks.ask(self._draft, query, self)

    def play_on_for(self, seat: int) -> None:
        if not self._draft.table.has_left(seat):
            raise GameFault(f"it had the table play on for seat {seat!r}, which hasn't left")
        self._draft.emit(e.StandInBegan(seat, "left"))

    def end(
        self,
        winners: Sequence[int],
        reason: str,
        places: BySeat | None = None,
        scores: BySeat | None = None,
        shares: BySeat | None = None,
    ) -> None:
        draft, table = self._draft, self._draft.table
        if self._checks:
            self._require_running("ended the game")
            if not isinstance(reason, str) or (reason == VOIDED and winners):
                raise GameFault(f"it named winners {list(winners)} with the reason {reason!r}")
        if table.ruleset.records_places and reason != VOIDED:
            end = ending.checked(table.dealt.players, table.dealt.teams, winners, places, scores, shares)
            if (left := matches.winners_by_forfeit(table)) and {*left} != {*end.winners}:
                self.end(left, FORFEITED)  # the cards of those who have forfeited the match can't win
                return
            ended = e.GameEnded(results.placed(table, end, reason), own_places=places is not None)
        else:
            ended = e.GameEnded(results.unplaced(table, tuple(winners), reason))
        if any(table.departures.get(seat) == "expelled" for seat in escrow.payees(ended.result)):
            void(draft)  # so that nobody loses ISK to a banned player
        else:
            _finish(draft, ended)

    def _require_running(self, action: str) -> None:
        if self._draft.table.status != "playing":
            raise GameFault(f"it {action} after the game had ended")

    def _next_draw(self) -> tuple[str, int]:
        game = self._draft.table.dealt
        return shuffle_key(game.seed, game.players.values()), game.draws + 1


@contextmanager
def voiding_on_fault(draft: Draft) -> Iterator[TablePlay]:
    """Yields a `Play` for a step that can't be refused, such as a deal or a time-out.

    If the step raises `GameFault`, the game is voided and the table closes.
    """
    try:
        yield TablePlay(draft)
    except GameFault as fault:
        draft.emit(e.GameFaultFound(fault.detail))
        if not draft.table.closing:
            draft.emit(e.CloseRequested("fault"))
        if draft.table.status == "playing":
            void(draft)


def void(draft: Draft) -> None:
    """Ends the running game with no winners. Settling it then refunds what was paid."""
    _finish(draft, e.GameEnded(results.unplaced(draft.table, (), VOIDED)))


def shuffle_key(seed: str | None, players: Iterable[Seat]) -> str:
    if seed is None:
        raise ValueError("nothing can be shuffled without the game's seed")
    return shuffle.key(seed, (player.entropy for player in players))


def _finish(draft: Draft, ended: e.GameEnded) -> None:
    draft.emit(ended)
    if reason := matches.reason_to_extend(draft.table):
        draft.emit(e.MatchExtended(reason))
