"""The files of `croupier audit --out`, from games that the real engine played."""

import json
import re
from collections import Counter
from html.parser import HTMLParser

import pytest

from benchmarks.club import cast
from benchmarks.club.playing import OPENING
from engine.operator_log import GamesAnnulled
from engine.table import view
from engine.videtwolle.messages import Build, Discard
from services.features.journal import operator_log
from services.features.ratings import ratings
from services.features.tables.tables import submit
from services.platform.formats import moments
from tests.processes import croupier
from tests.services.features.integrity.clubs import StoredClub, sheet

pytestmark = pytest.mark.slow

HOSTILE = '=1+1"><script>\u202e'


def audit(redis_url, folder, *flags, status=0):
    done = croupier("audit", "--redis-url", redis_url, "--out", folder, "--jobs", 1, *flags)
    assert done.returncode == status, done.stderr or done.stdout[:1000]
    return done.stdout


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.addresses, self.text = set(), set(), ""
        self.feed((folder / "report.html").read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses |= {value for name, value in attributes if name in ("href", "src")}

    def handle_data(self, data):
        self.text += data


async def fed_club(cluster, name="Ann"):
    """Twelve guests each throw a rated game to one player, who is returned."""
    club = StoredClub(1)
    fed = club.join(name)
    for number in range(12):
        club.play("vidrasso", [fed, club.join(f"Guest {number}", throws=True)], rated=True, listed=False)
    await club.store(cluster)
    return fed


async def test_every_planted_cheat_is_found_and_no_honest_player(cluster, redis_url, tmp_path):
    club = StoredClub(1)  # with some seeds, ten thrown games of Videtwolle leave too few with a winner
    regulars = cast.play_honestly(club, ["videtwolle"], regulars=12, most_skill=0.3)
    plants = cast.cheat(club, ["videtwolle", "vidrasso", "vswp"], regulars)
    await club.store(cluster)
    await cluster.journal()

    report = json.loads(audit(redis_url, tmp_path, "--json"))

    findings = sheet(tmp_path, "findings")
    found = {(row["kind"], row["player"]) for row in findings}
    assert [plant.label for plant in plants if (plant.kind, plant.player) not in found] == []
    assert {player for _, player in found} & cast.honest_players(club) == set()
    assert (report["ok"], report["findings"]) == (True, len(findings))
    assert "WP5 was at position 1" in next(row["summary"] for row in findings if not row["player"])


async def test_a_journal_that_awaits_its_backfill_is_said_to_be_unchecked(cluster, redis_url, tmp_path):
    def claims():
        report = json.loads(audit(redis_url, tmp_path, "--json"))
        texts = " ".join(report["gaps"]), audit(redis_url, tmp_path), Page(tmp_path).text
        caveats = {
            "wasn't checked for left-out games" in text and "croupier migrate" in text for text in texts
        }
        return report["journal_checked"], "the journal agrees" in texts[-1], caveats

    assert claims() == (False, False, {True})
    await cluster.journal()
    assert claims() == (True, True, {False})


async def test_changes_of_rating_need_the_journal_add_up_to_the_rating_and_follow_annulments(
    cluster, redis_url, tmp_path
):
    fed = await fed_club(cluster)

    def own(column):
        return [row[column] for row in sheet(tmp_path, "entrants") if row["player"] == fed.id]

    def kinds():
        return {row["kind"]: row["rating_change"] for row in sheet(tmp_path, "findings")}

    # Games under today's rules enter the journal as they are settled, so their absence is also a fault.
    assert "the journal isn't filled yet" in audit(redis_url, tmp_path, status=1)
    assert (set(own("rating_change")), kinds()) == ({""}, {"feeder_accounts": "", "pumped_rating": ""})
    games = sheet(tmp_path, "games")
    assert {(row["rated"], row["annulled"]) for row in games} == {("true", "")}
    assert own("account_age_ms") == [str(moments.parse(row["started"]) - OPENING + 1000) for row in games]

    await cluster.journal()
    assert "left empty" not in audit(redis_url, tmp_path)
    [skill] = (await ratings.skills(cluster.context.database, [ratings.Subject("vidrasso", fed.id)])).values()
    gain = skill.estimate.rating - 1500
    assert sum(map(int, own("rating_change"))) == gain == int(kinds()["pumped_rating"]) > 0

    await operator_log.record(cluster.context, lambda at: GamesAnnulled(at=at, reason="Fed", player=fed.id))
    await cluster.journal()
    audit(redis_url, tmp_path)
    assert {row["annulled"] for row in sheet(tmp_path, "games")} == {"true"}
    assert (set(own("rating_change")), list(kinds())) == ({"0"}, ["feeder_accounts"])


async def test_the_page_asks_for_nothing_links_to_replays_and_keeps_a_name_as_text(
    cluster, redis_url, tmp_path
):
    await fed_club(cluster, HOSTILE)
    await cluster.journal()
    said = audit(redis_url, tmp_path, "--url", "http://me:secret@127.0.0.1:1/club/")

    page = Page(tmp_path)
    replays = {f"http://127.0.0.1:1/club/#/replay/{row['table']}/1" for row in sheet(tmp_path, "games")}
    assert page.addresses == {"data:,", *replays}
    assert ("svg" in page.tags, "script" in page.tags) == (True, False)
    assert not re.search(r"url\(|@import", page.text)
    assert f"{HOSTILE[:-1]}\ufffd took 120 ISK from 12 new accounts, winning 12 of 12 games." in page.text
    assert ("Findings: 2." in said, "\u202e" in said + page.text) == (True, False)
    assert {row[column][:2] for row in sheet(tmp_path, "findings") for column in ("name", "summary")} == {
        "'="
    }


async def test_moves_are_those_of_finished_games_only(cluster, redis_url, tmp_path):
    table, people = await cluster.seated("Ann", "Bob", pause_ms=0)

    async def build_and_discard():
        mover = await cluster.to_act(table, people)
        await submit(cluster.context, table, mover, Build(id="mine"))
        card = view(await cluster.state(table), mover.id, "", 0).you.hand[0]
        await submit(cluster.context, table, mover, Discard(card))
        return mover, card

    mover, card = await build_and_discard()
    await cluster.play_games(1, table, sorted(people, key=lambda one: one is not mover))  # Ready out of turn
    await build_and_discard()
    await cluster.journal()
    audit(redis_url, tmp_path)

    moves = sheet(tmp_path, "moves")
    assert Counter((row["number"], row["move"]) for row in moves) == {
        ("1", "build"): 1,
        ("1", "discard"): 1,
        ("1", "ready"): 2,
    }
    build, discard, early, _ = moves
    assert early["thought_ms"] == ""
    assert (build["arguments"], json.loads(discard["arguments"])) == ("{}", {"card": card})
    assert (discard["player"], discard["timed_out"]) == (mover.id, "false")
    assert int(discard["thought_ms"]) == moments.parse(discard["at"]) - moments.parse(build["at"])


def test_a_service_with_no_games_has_a_report_too(redis_url, tmp_path):
    assert "Findings: 0." in audit(redis_url, tmp_path)
    assert (sheet(tmp_path, "findings"), "Nothing stands out" in Page(tmp_path).text) == ([], True)
