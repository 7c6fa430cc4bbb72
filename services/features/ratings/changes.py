"""What each of a player's latest games did to their rating."""

from typing import Literal

from msgspec import Struct

from engine.table.values import Result
from services.features.ratings import rating_model, ratings
from services.features.ratings.rating_model import Estimate
from services.features.ratings.ratings import Fields, Skill, Subject

Counting = Literal["counted", "pending", "not_counted", "annulled", "too_old"]


class RatedGame(Struct, frozen=True):
    """A player's rating at `game`, before and after the one that ended at the time `at`."""

    game: str
    at: int
    before: int
    after: int


def in_history(game: str, skill: Skill) -> list[RatedGame]:
    """One for each point of the history, except its first once earlier points have been dropped."""
    befores = [Estimate().rating if skill.games == len(skill.history) else None]
    befores += (point.rating for point in skill.history)
    pairs = zip(befores, skill.history, strict=False)
    return [RatedGame(game, point.at, before, point.rating) for before, point in pairs if before is not None]


def counting(game: Result, player: str, fields: Fields) -> Counting:
    """Whether a finished game has changed the player's rating, or why not."""
    if player not in (ranks := game.ranks or {}):
        return "not_counted"
    if ratings.is_annulled(game, fields):
        return "annulled"
    # Whom a game counts for depends only on how it went, so any estimates will do.
    if player not in rating_model.rate(game, dict.fromkeys(ranks, Estimate())):
        return "not_counted"
    skill = ratings.skill_in(fields, Subject(game.game, player))
    if any(one.at == game.ended_at for one in in_history(game.game, skill)):
        return "counted"
    has_dropped_it = skill.games > len(skill.history) > 0 and game.ended_at <= skill.history[0].at
    return "too_old" if has_dropped_it else "pending"
