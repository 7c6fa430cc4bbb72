"""The conformance suite: laws that every game obeys, checked on random sessions at a table.

    for law in LAWS:
        check(my_game, law)

Nothing here names a game: seats, options and moves come from the game's own declarations.
"""

from collections.abc import Callable

from hypothesis import HealthCheck, Phase, given, seed, settings

from engine.game import AnyGame
from engine.table.hosting import game_checks, registry
from engine.testing.conformance import conservation, extras, moves, progress, replay, secrecy
from engine.testing.conformance.sessions import Plan, plans

Law = Callable[[AnyGame, Plan], None]

LAWS: dict[Law, int] = {
    conservation.isk_is_conserved: 80,
    conservation.cards_are_conserved: 40,
    moves.listed_moves_work_and_others_change_nothing: 25,
    secrecy.unseen_cards_change_nothing_that_a_viewer_gets: 40,
    secrecy.a_viewers_own_secrets_are_enough_for_their_view: 30,
    replay.folding_the_log_gives_the_live_state: 30,
    progress.time_outs_alone_end_a_game_at_no_cost: 30,
    progress.a_leaver_is_never_to_act_again: 40,
    progress.state_does_not_grow_with_age: 3,
    extras.events_are_told_without_others_secrets: 20,
    extras.the_best_bots_moves_are_accepted: 10,
}
"""Each law, with the number of sessions that it is tried on."""


def check(game: AnyGame, law: Law, *, shrink: bool = True) -> None:
    """Raises `AssertionError`, with a short session that shows it, if the game breaks the law."""

    @seed(0)
    @settings(
        max_examples=LAWS[law],
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(plans(game))
    def holds(plan: Plan) -> None:
        law(game, plan)

    game_checks.check(game)
    with registry.registered(game):
        holds()
