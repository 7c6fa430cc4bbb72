"""Each player's rating at each game, as `rating_model` works it out.

Unlike other projections it depends on the order of games in all shards. So commits only note each game in
`rated_games`, and workers rate them from a checkpoint.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from secrets import token_hex

from msgspec import Struct, json
from msgspec.structs import replace

from engine.table.values import Result
from events.redis.database import Database
from events.store.batches import all_of, batched
from events.store.reader import StreamReader
from services.features.ratings import rated_games, rating_model, store
from services.features.ratings.rating_model import FIRST_MU, FIRST_SIGMA, Estimate
from services.features.ratings.store import Stored, Subject

POINTS_KEPT = 100

_BATCH = 200
_HELD = "held:"  # sorts after every game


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


class _Checkpoint(Struct, frozen=True, array_like=True):
    last: str = ""
    count: int = 0
    model: int = 1
    """The version of the model by which the games so far were rated."""


_START = _Checkpoint(model=rating_model.VERSION)


async def skills(database: Database, subjects: list[Subject]) -> dict[Subject, Skill]:
    records = await store.records(database, subjects)
    return {
        one: json.decode(record, type=Skill) if record else Skill()
        for one, record in zip(subjects, records, strict=True)
    }


async def advance(database: Database, reader: StreamReader) -> bool:
    """Rates the next batch of games. False if there was none. Any number of workers may do this at once."""
    saved = await store.checkpoint(database)
    checkpoint = _checkpoint(saved)
    if not (members := await rated_games.after(database, checkpoint.last, _BATCH)):
        return False
    games = await all_of(members, partial(rated_games.result_of, reader))
    known = await skills(database, list({subject for game in games for subject in _subjects(game)}))
    for game in games:
        known |= after_game(game, known)
    reached = json.encode(replace(checkpoint, last=members[-1], count=checkpoint.count + len(members)))
    await store.write(
        database, saved, reached, {one: _stored(skill) for one, skill in known.items() if skill.games}
    )
    return True


async def is_in_step(database: Database) -> bool:
    """Whether the stored ratings are valid: made by this model, from exactly the games now in the index."""
    checkpoint = _checkpoint(await store.checkpoint(database))
    if checkpoint.model != rating_model.VERSION:
        return False
    return await rated_games.count_through(database, checkpoint.last) == checkpoint.count


async def recompute(database: Database, reader: StreamReader) -> int:
    """Rates every game afresh, and corrects what is stored. Returns how many entries it wrote."""
    known: dict[Subject, Skill] = {}
    reached, wrong, found = _START, set[Subject](), None
    while True:
        saved = await store.checkpoint(database)
        found = await store.everything(database) if found is None else found
        while members := await rated_games.after(database, reached.last, _BATCH):
            for game in await all_of(members, partial(rated_games.result_of, reader)):
                known |= after_game(game, known)
            reached = replace(reached, last=members[-1], count=reached.count + len(members))
        # A worker may since have built on an entry that was wrong, so that stays to be written.
        wrong |= {
            one
            for one in found.keys() | known.keys()
            if found.get(one) != (one in known and _stored(known[one]))
        }
        ours = json.encode(reached) if reached.count else b""
        changes = {one: _stored(known[one]) if one in known else Stored() for one in wrong}
        if await _replace(database, saved, ours, changes):
            return len(wrong) + (saved != ours)


def after_game(game: Result, known: Mapping[Subject, Skill]) -> dict[Subject, Skill]:
    """The skills that a rated game changes."""
    before = {subject.player: known.get(subject, Skill()) for subject in _subjects(game)}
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


async def _replace(database: Database, saved: bytes, ours: bytes, changes: dict[Subject, Stored]) -> bool:
    """Writes in batches, under a checkpoint that stops workers. A crash leaves `is_in_step` False."""
    held = json.encode(_Checkpoint(_HELD + token_hex(8), -1))
    for batch in batched(changes.items(), _BATCH):
        if not await store.write(database, saved, held, dict(batch)):
            return False
        saved = held
    return await store.write(database, saved, ours, {})


def _checkpoint(saved: bytes) -> _Checkpoint:
    return json.decode(saved, type=_Checkpoint) if saved else _START


def _subjects(game: Result) -> list[Subject]:
    return [Subject(game.game, player) for player in sorted(game.ranks or ())]


def _stored(skill: Skill) -> Stored:
    return Stored(json.encode(skill), None if skill.estimate.is_provisional else skill.estimate.cautious)
