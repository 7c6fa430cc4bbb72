"""What verifying a log found."""

from msgspec import Struct

from engine.messages import Decision
from engine.table import Table
from engine.table import events as e
from engine.table.state import Dealt
from events.log.record import Head


class Freshness(Struct):
    """In how many of a player's judged `games` their entropy was set after the seed was committed to."""

    player: str
    name: str
    games: int = 0
    fresh: int = 0


class Verdict(Struct):
    """The result of verifying a log.

    `seq` is the first bad record. From `judged_from` to `judged_through`, the rules gave every record.

    Past that, up to `head`, a game was still running and its secrets were sealed, so only the chain and the
    seals that were open could be checked.
    """

    ok: bool = True
    seq: int | None = None
    reason: str | None = None
    judged_through: int = 0
    judged_from: int = 1
    table: str | None = None
    head: Head | None = None
    games: int = 0
    games_without_fresh_entropy: int = 0
    entropy: list[Freshness] = []
    time_outs: int = 0
    clocks_extended: int = 0

    def condemn(self, seq: int, reason: str) -> None:
        self.ok, self.seq, self.reason = False, seq, reason
        self.judged_through = max(0, min(self.judged_through, seq - 1))


class Tally:
    """Counts what was judged into a verdict. One game's log also holds the game before, which is left out."""

    def __init__(self, verdict: Verdict, only_game: int | None) -> None:
        self._verdict = verdict
        self._only_game = only_game
        self._by_player: dict[str, Freshness] = {}

    def count(self, decision: Decision[Table]) -> None:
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
        self._verdict.games += 1
        self._verdict.games_without_fresh_entropy += not fresh
        for seat in game.players.values():
            if seat.bot:  # the service runs it, so its entropy could prove nothing
                continue
            if seat.player not in self._by_player:
                self._by_player[seat.player] = Freshness(seat.player, seat.name)
                self._verdict.entropy.append(self._by_player[seat.player])
            self._by_player[seat.player].games += 1
            self._by_player[seat.player].fresh += seat.player in fresh
