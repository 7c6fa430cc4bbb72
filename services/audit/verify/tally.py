"""Counts the games, time-outs and reveals of the checked commits into a verdict."""

from engine.messages import Decision
from engine.table import Table
from engine.table import events as e
from engine.table.labels import Labels
from engine.table.state import Dealt
from engine.table.values import last_to_add_entropy
from services.audit.verify.verdict import Deal, Freshness, Verdict


class VerdictCounter:
    """With `only_game`, counts just that game: the log of one game also holds the game before it."""

    def __init__(self, verdict: Verdict, only_game: int | None, labels: Labels) -> None:
        self._labels = labels
        self._verdict = verdict
        self._only_game = only_game
        self._by_player: dict[str, Freshness] = {}

    def count(self, decision: Decision[Table]) -> None:
        # Count restores in the previous game too, since they replaced this game's seed.
        self._verdict.restores += sum(isinstance(event, e.TableRestored) for event in decision.events)
        game = decision.state.game
        if game is None or self._only_game not in (None, game.number):
            return
        for event in decision.events:
            match event:
                case e.TurnTimedOut():
                    self._verdict.time_outs += 1
                case e.ClockExtended():
                    self._verdict.clocks_extended += 1
                case e.GameEnded():
                    self._count_game(game)

    def _count_game(self, game: Dealt) -> None:
        fresh = {seat.player for seat in game.players.values() if seat.entropy_seq > game.seed_seq}
        last = None if game.revealed else last_to_add_entropy(game.players.values(), game.seed_seq)
        revealed, missed = (
            [game.players[seat].player for seat in seats] for seats in (game.revealed, game.missed)
        )
        self._verdict.deals.append(Deal(game.number, revealed, missed, last.player if last else None))
        self._verdict.games += 1
        self._verdict.games_without_reveals += not revealed
        self._verdict.games_without_fresh_entropy += not fresh
        for seat in game.players.values():
            if seat.bot:  # the service runs the bots, so their entropy proves nothing
                continue
            if seat.player not in self._by_player:
                self._by_player[seat.player] = Freshness(
                    seat.player, self._labels.name(seat.player, seat.name)
                )
                self._verdict.entropy.append(self._by_player[seat.player])
            counts = self._by_player[seat.player]
            counts.games += 1
            counts.fresh += seat.player in fresh
            counts.revealed += seat.player in revealed
            counts.missed += seat.player in missed
            counts.last += seat is last
