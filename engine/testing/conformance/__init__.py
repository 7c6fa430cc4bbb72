"""The conformance suite: laws that every game obeys, checked on random sessions at a table.

    for law in LAWS:
        check(my_game, law)

A game's sessions are generated and played once, and all the laws share them.
Nothing here names a game: seats, options and moves come from the game's own declarations.
"""

from collections.abc import Callable
from functools import lru_cache

from hypothesis import HealthCheck, Phase, example, given, seed, settings

from engine.game import AnyGame
from engine.table.hosting import game_checks, registry
from engine.testing.conformance import conservation, extras, moves, progress, replay, secrecy
from engine.testing.conformance.sessions import Plan, Session, plans

Law = Callable[[Session], None]

LAWS: dict[Law, int] = {
    conservation.isk_is_conserved: 80,
    conservation.cards_are_conserved: 80,
    moves.listed_moves_work_and_others_change_nothing: 35,
    secrecy.unseen_cards_change_nothing_that_a_viewer_gets: 40,
    secrecy.a_viewers_own_secrets_are_enough_for_their_view: 30,
    replay.folding_the_log_gives_the_live_state: 30,
    progress.time_outs_alone_end_a_game_at_no_cost: 30,
    progress.a_leaver_is_never_to_act_again: 40,
    progress.state_does_not_grow_with_age: 3,
    extras.events_are_told_without_others_secrets: 30,
    extras.the_best_bots_moves_are_accepted: 12,
}
"""Each law, with how many of the shared sessions it checks. The costly laws check fewer."""

_SESSIONS = max(LAWS.values())


def check(game: AnyGame, law: Law, *, shrink: bool = True) -> None:
    """Raises `AssertionError`, with a short session that shows it, if the game breaks the law."""
    game_checks.check(game)
    with registry.registered(game):
        try:
            _check_each(game, law, _evenly_spaced(_shared_sessions(game), LAWS[law]))
        except Exception:
            if shrink:
                _raise_the_shortest_failure(game, law)
            raise


@lru_cache(maxsize=1)  # tests check one game after another
def _shared_sessions(game: AnyGame) -> list[Session]:
    sessions: list[Session] = []
    _run_hypothesis(game, lambda plan: sessions.append(Session(game, plan)), Phase.generate)
    return sessions


def _evenly_spaced(sessions: list[Session], count: int) -> list[Session]:
    """A sample of the whole list, because Hypothesis generates the simplest plans first."""
    return [sessions[(2 * step + 1) * len(sessions) // (2 * count)] for step in range(count)]


def _check_each(game: AnyGame, law: Law, sessions: list[Session]) -> None:
    """Runs the law inside Hypothesis, which adds a failing session's plan and commands to the error."""

    def holds(plan: Plan) -> None:
        law(next(session for session in sessions if session.plan is plan))

    for session in reversed(sessions):
        holds = example(session.plan)(holds)
    _run_hypothesis(game, holds, Phase.explicit)


def _raise_the_shortest_failure(game: AnyGame, law: Law) -> None:
    """Generates the same plans again, and lets Hypothesis shrink the first that breaks the law."""

    def holds(plan: Plan) -> None:
        law(Session(game, plan))

    try:
        _run_hypothesis(game, holds, Phase.generate, Phase.shrink)
    except Exception as shortest:
        raise shortest from None


def _run_hypothesis(game: AnyGame, test: Callable[[Plan], None], *phases: Phase) -> None:
    configured = settings(
        max_examples=_SESSIONS,
        phases=phases,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=[HealthCheck.too_slow],
    )
    seed(0)(configured(given(plans(game))(test)))()
