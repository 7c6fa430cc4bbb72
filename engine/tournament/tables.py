"""The tables that a tournament's pairings call for."""

from engine.messages import MAX_ISK, SERVICE
from engine.names import MAX_NAME_LENGTH, shortened, tidy_name
from engine.table import versions
from engine.table.deciding import CREATE_TABLE
from engine.table.events import TableCreated
from engine.table.settings import entry_fee_of
from engine.table.values import Match, MatchScore
from engine.tournament.events import Pairing
from engine.tournament.state import Tournament

_FEES_FOR_A_GAME = 200  # so that no stack limits a move


def opening(tournament: Tournament, round: int, pairing: Pairing, now: int) -> TableCreated:
    """A table's first record."""
    suffix, rules = f", round {round}", tournament.rules
    name = shortened(tournament.terms.name or "", MAX_NAME_LENGTH - len(suffix)).rstrip() + suffix
    settings = tournament.terms.for_table(tidy_name(name), pairing.players)
    stack = min(_FEES_FOR_A_GAME * max(entry_fee_of(settings, rules), 5) * tournament.terms.games, MAX_ISK)
    entrants = (tournament.entrants[player] for player in pairing.players)
    match = Match(
        tournament.id,
        round,
        stack,
        tuple(MatchScore(one.player, one.name, one.automated, commits=one.commits) for one in entrants),
        teams=tournament.teams_at(len(pairing.players)),
        eliminates=pairing.eliminates if tournament.terms.extra_games else 0,
        spare_games=tournament.terms.extra_games or 0,
    )
    numbers = versions.FORMATS[-1], tournament.table_version, rules.version
    return TableCreated(pairing.table, *numbers, SERVICE, CREATE_TABLE, now, settings, match=match)
