"""What the story of a tournament's table says."""

import pytest

from engine.table import commands as c
from tests.engine.test_story import told
from tests.engine.tournament.director import Director


@pytest.mark.parametrize("game", ["videtwolle", "vidrasso", "vswp"])
@pytest.mark.parametrize("seed", "123")
def test_it_names_the_winner_whom_the_tournament_counts_and_never_calls_the_score_isk(game, seed):
    options = {"vidrasso": {"target": 1}, "vswp": {"max_hands": 2, "ante": 10}}.get(game, {})
    cup = Director(2, seed=seed * 64, game=game, format="swiss", rounds=1, games=2, options=options)
    [table] = cup.start().play_round().tables.values()
    [placings] = cup.state.rounds[0].placings.values()
    winners = [one.player.title() for one in placings if one.points == 2]
    verdict = f"{winners[0]} wins the match." if winners else "The match is drawn between"
    score, last = (line for line in told(table, "result") if "match" in line)
    assert score.startswith("The match score is P")
    assert last.startswith(verdict)
    assert [line for line in told(table) if "ISK" in line or "wallet" in line] == []


def test_a_forfeit_before_the_last_game_ends_the_match():
    [table] = Director(2, game="vidrasso", games=3).start().open_tables()
    table.deal()
    for _ in range(2):
        [seat] = table.view().to_act
        table.play(seat, table.legal(seat)[0])
    table.play(0, c.Leave()).play_out()
    assert told(table, "result")[-1] == f"{table.scores[1].name} wins the match."
