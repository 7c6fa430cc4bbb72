"""Each player's rating at each game: a consumer that gives the journal's games to `rating_model`.

The field `GAME:PLAYER` is a `Skill`. The fields `annulled TABLE NUMBER` and `annulled PLAYER` hold a time.
Any such game that had ended by then doesn't count.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec import Struct, json
from msgspec.structs import replace

from engine.journal.entries import AnnulmentEntry, Entry, GameEntry
from engine.messages import MAX_INTEGER
from engine.table.values import Result
from events.redis.database import Database
from events.redis.keys import SHARDS
from services.features.ratings import rating_model
from services.features.ratings.rating_model import FIRST_MU, FIRST_SIGMA, Estimate
from services.platform.journal.consumer import Consumer
from services.platform.journal.store import ConsumerStore

POINTS_KEPT = 100


class Subject(NamedTuple):
    game: str
    player: str

    @property
    def field(self) -> str:
        return f"{self.game}:{self.player}"


class RatingPoint(Struct, frozen=True, array_like=True):
    at: int
    rating: int


class Skill(Struct, frozen=True, array_like=True):
    """A player's record at one game."""

    mu: float = FIRST_MU
    sigma: float = FIRST_SIGMA
    wins: int = 0
    draws: int = 0
    losses: int = 0
    history: tuple[RatingPoint, ...] = ()

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.mu, self.sigma, self.games)


Fields = Mapping[str, Skill | int]


async def skills(database: Database, subjects: list[Subject]) -> dict[Subject, Skill]:
    _, found = await ConsumerStore(database, CONSUMER).read([one.field for one in subjects])
    return {one: skill_in(found, one) for one in subjects}


async def fields_for(database: Database, game: Result) -> Fields:
    """The skills of a game's players, and any annulments that cover it, as of one moment."""
    return (await ConsumerStore(database, CONSUMER).read(_fields_of(game)))[1]


async def leaders(database: Database, game: str, skip: int, most: int) -> list[str]:
    """The ids of the players on a game's leaderboard, best first."""
    return await ConsumerStore(database, CONSUMER).best(game, skip, most)


def skill_in(fields: Fields, subject: Subject) -> Skill:
    return found if isinstance(found := fields.get(subject.field), Skill) else Skill()


def is_annulled(game: Result, fields: Fields) -> bool:
    times = (fields.get(field) for field in _annulments_of(game))
    return any(isinstance(at, int) and game.ended_at <= at for at in times)


def after_game(game: Result, fields: Fields) -> dict[Subject, Skill]:
    """The skills that a rated game changes."""
    before = {subject.player: skill_in(fields, subject) for subject in _subjects(game)}
    rated = rating_model.rate(game, {player: skill.estimate for player, skill in before.items()})

    def after(player: str, now: Estimate) -> Skill:
        was, outcome = before[player], rating_model.outcome(game, player)
        return Skill(
            mu=now.mu,
            sigma=now.sigma,
            wins=was.wins + (outcome == "win"),
            draws=was.draws + (outcome == "draw"),
            losses=was.losses + (outcome == "loss"),
            history=(*was.history, RatingPoint(game.ended_at, now.rating))[-POINTS_KEPT:],
        )

    return {Subject(game.game, player): after(player, now) for player, now in rated.items()}


def limited_to(games: Iterable[Result], subject: Subject, skill: Skill) -> Skill:
    """The same rating, with a history and counts of wins that cover only these games."""
    charted = {point.at for point in skill.history}
    shown = [game for game in games if game.ended_at in charted and subject in _subjects(game)]
    moments = {game.ended_at for game in shown}
    outcomes = Counter(rating_model.outcome(game, subject.player) for game in shown)
    history = tuple(point for point in skill.history if point.at in moments)
    return replace(
        skill, wins=outcomes["win"], draws=outcomes["draw"], losses=outcomes["loss"], history=history
    )


def _subjects(game: Result) -> list[Subject]:
    return [Subject(game.game, player) for player in sorted(game.ranks or ())]


def _annulments_of(game: Result) -> list[str]:
    """The fields of the annulments that could cover a game."""
    return [f"annulled {game.table} {game.number}", *(f"annulled {player}" for player in game.ranks or ())]


def _fields_of(game: Result) -> list[str]:
    return [*(one.field for one in _subjects(game)), *_annulments_of(game)]


def _reads(entry: Entry) -> list[str]:
    return _fields_of(entry.result) if isinstance(entry, GameEntry) and entry.result.ranks else []


def _apply(entry: Entry, fields: Fields) -> Fields:
    match entry:
        case GameEntry(result=game) if game.ranks and not is_annulled(game, fields):
            return {subject.field: skill for subject, skill in after_game(game, fields).items()}
        case AnnulmentEntry(player=str(player)):
            earlier = fields.get(f"annulled {player}")
            return {f"annulled {player}": max(entry.at, earlier if isinstance(earlier, int) else 0)}
        case AnnulmentEntry():
            return {f"annulled {entry.table} {entry.game}": MAX_INTEGER}
    return {}


def _score(value: Skill | int) -> int | None:
    return None if isinstance(value, int) or value.estimate.is_provisional else value.estimate.cautious


CONSUMER = Consumer[Skill | int](
    name="ratings",
    shard=SHARDS[0],
    version=rating_model.VERSION,
    reads=_reads,
    apply=_apply,
    encode=json.encode,
    decode=json.Decoder(Skill | int).decode,
    retroactive=(AnnulmentEntry,),
    boards="leaderboard",
    score=_score,
)
