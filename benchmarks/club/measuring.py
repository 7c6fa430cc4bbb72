"""Plays one simulated club, and screens it as `croupier audit` does, but without Redis or the verifier."""

from collections import Counter
from contextlib import closing

from benchmarks.club import cast
from benchmarks.club.playing import WALLET, Club
from engine.messages import Decision
from engine.table import Table
from services.features.integrity import scratch
from services.features.integrity.findings.screening import screen
from services.features.integrity.rows import Rows

GAMES = ("videtwolle", "vidrasso", "vswp")


def measure(regulars: int, seed: int) -> Counter[str]:
    with closing(scratch.create()) as stored:

        def store(commits: list[Decision[Table]]) -> None:
            rows = Rows(stored, since=0, wants_moves=False)
            for commit in commits:
                rows.note(commit)

        club = Club(seed, store)
        plants = cast.cheat(club, GAMES, cast.play_honestly(club, GAMES, regulars, most_skill=1.0))
        scratch.index(stored)
        stored.execute("UPDATE accounts SET granted = ?", [WALLET])
        findings = screen(stored, since=0).findings
        [games] = stored.execute("SELECT count(*) FROM games").fetchone()
        busy = {id for [id] in stored.execute("SELECT player FROM entrants GROUP BY 1 HAVING count(*) >= 10")}
    honest, found = cast.honest_players(club), {(one.kind, one.player) for one in findings}
    named = {player for one in findings for player in (one.player, *one.others)}
    counts = Counter({f"found: {plant.label}": int((plant.kind, plant.player) in found) for plant in plants})
    counts["games"] = games
    for label, players in ("honest players", honest), ("honest players with 10 games or more", honest & busy):
        counts[label] = len(players)
        counts[f"{label}, flagged"] = len(players & {one.player for one in findings})
    counts["honest players named in any column"] = len(honest & named)
    return counts
