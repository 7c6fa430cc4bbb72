import pytest
from playwright.sync_api import expect
from redis import Redis

from events.redis.keys import SHARDS
from events.store.archive import damage
from tests.browser.play import finished, play_out, short_game
from tests.browser.visitor import PHONE
from tests.client import OPERATOR_TOKEN, Client
from tests.processes import croupier


@pytest.fixture
def archive_and_damage(serve):
    """Archives a table and truncates its segment, until the test ends. Returns the segment's name."""
    whole = {}

    def archive_and_damage(table):
        assert croupier("archive", "--redis-url", serve.redis_url).returncode == 0
        [segment] = (serve.data_dir / "archive").rglob(f"{table}-*")
        whole[segment] = segment.read_bytes()
        segment.write_bytes(whole[segment][:-1])
        return segment.name

    yield archive_and_damage
    for segment, data in whole.items():
        segment.write_bytes(data)
    with Redis.from_url(serve.redis_url) as redis:
        redis.delete(*(shard.key(damage.FAMILY).text for shard in SHARDS))


def test_a_replay_whose_segment_is_damaged_says_so(archive_and_damage, visit, ann, bob):
    table = finished("videtwolle", ann, bob)
    ann.send(table, "close")
    name = archive_and_damage(table)
    visitor = visit(f"/#/replay/{table}/1", ann, PHONE)
    visitor.sees(f"{name} is cut short")
    visitor.check_width()
    visitor.excuse("503")


def test_a_history_and_a_statement_mark_a_lost_game_and_show_the_rest(archive_and_damage, visit, ann, bob):
    lost = finished("videtwolle", ann, bob)
    ann.send(lost, "close")
    finished("videtwolle", ann, bob)
    operator, reason = Client(ann.url, token=OPERATOR_TOKEN), "<b>Returned</b> " + "x" * 80
    operator.post(f"/v1/players/{ann.id}/adjustments", {"amount": 25, "reason": reason})
    archive_and_damage(lost)

    visitor = visit(f"/#/player/{ann.id}", ann, PHONE)
    rows = visitor.page.locator("main .listing li")
    expect(rows).to_contain_text(["Replay", "A game can't be shown"])
    visitor.sees(f"table {lost[:8]}")
    visitor.check_access()

    visitor.go("/#/statement")
    adjustment = f"Adjustment by the operator: {reason}"
    expect(rows).to_contain_text([adjustment, "game 1", "Any refund", "A game can't be shown", "Welcome"])
    expect(rows.last).to_contain_text("All missing lines together")
    visitor.sees("Some lines can't be shown")
    visitor.check_access()


def test_a_player_who_was_away_plays_on_though_what_they_missed_cannot_be_read(
    archive_and_damage, visit, ann, bob
):
    table = short_game("videtwolle", ann, bob, pause_ms=0, reveal_ms=100)
    visitor = visit(f"/#/table/{table}", ann)
    visitor.sees("Game 1 of", within=".commentary")
    visitor.page.context.set_offline(True)
    visitor.sees("Connecting…")
    play_out(table, ann, bob)
    ann.wait_for(table, game_number=2)
    archive_and_damage(table)
    visitor.page.context.set_offline(False)
    visitor.sees("Game 2", within=".table-head")
    visitor.excuse("503")
    visitor.excuse("ERR_INTERNET_DISCONNECTED")
