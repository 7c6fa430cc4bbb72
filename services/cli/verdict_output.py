"""Puts a verdict into words, for `croupier verify`."""

from collections.abc import Iterator

from msgspec.structs import replace

from services.audit.verify.tournaments import TournamentVerdict
from services.audit.verify.verdict import Deal, Verdict
from services.cli.terminal import entries

_MOST_LISTED = 20
_NOTHING_KEPT = "A rewrite into another legal history shows only against what was kept: --receipt or --head."


def lines(verdict: Verdict, kept: int, has_keys: bool) -> Iterator[str]:
    """Yields a headline, then details. `kept` is how many hashes and receipts the log was checked against."""
    if verdict.ok and verdict.set_aside:
        yield "UNCONFIRMED: no fault was found, but not every receipt or proof could be checked."
    else:
        yield from _of_tournament(verdict) if isinstance(verdict, TournamentVerdict) else _of_table(verdict)
        yield from _evidence(verdict, kept, has_keys) if verdict.ok else [_blame(verdict, has_keys)]
    for one in verdict.journal:
        what = f"Game {one.game}" if one.game else "The tournament's end"
        yield f"{what} is entry {one.position:,} of the journal {one.origin}, signed at {entries(one.size)}."
    for why in verdict.set_aside[:_MOST_LISTED]:
        yield f"Set aside: {why}"
    if len(verdict.set_aside) > _MOST_LISTED:
        yield f"Receipts set aside in all: {len(verdict.set_aside)}. For the others, use --json."
    if verdict.set_aside:
        yield "What is set aside accuses nobody, and has no part in the verdict."


def _of_table(verdict: Verdict) -> Iterator[str]:
    judged = f"Records {verdict.judged_from} to {verdict.judged_through} are exactly what the rules give."
    if verdict.judged_through < verdict.judged_from:
        judged = "No record could be judged by the rules."
    if not verdict.ok or verdict.head is None:
        yield f"FAULT at record {verdict.seq}: {verdict.reason}"
        yield judged
        return
    yield f"Sound: table {verdict.table}, up to {verdict.head.seq}:{verdict.head.hash}"
    yield judged
    yield (
        f"Finished games: {verdict.games}. Time-outs, none early: {verdict.time_outs}."
        f" Clocks extended for an outage: {verdict.clocks_extended}."
    )
    if verdict.judged_through < verdict.head.seq:
        yield "The rest is a running game. Its secrets are sealed, so it can't be judged yet."
    yield from _restores(verdict)
    yield from _fairness(verdict)


def _of_tournament(verdict: TournamentVerdict) -> Iterator[str]:
    if not verdict.ok or verdict.head is None:
        is_in_own_log = verdict.table == f"tournament:{verdict.tournament}"
        place = "the tournament" if is_in_own_log else f"table {verdict.table}"
        yield f"FAULT at record {verdict.seq} of {place}: {verdict.reason}"
        return
    head = f"{verdict.head.seq}:{verdict.head.hash}"
    yield f"Sound: tournament {verdict.tournament}, {verdict.status}, up to {head}"
    yield "Its seeding, pairings, results, standings and prizes are exactly what the rules give."
    yield (
        f"Tables: {verdict.tables}. Finished games: {verdict.games}."
        f" Games with no reveal: {verdict.games_without_reveals}. Time-outs, none early: {verdict.time_outs}."
    )
    for rank, one in enumerate(verdict.standings[:_MOST_LISTED] if verdict.status == "finished" else (), 1):
        yield f"{rank}. {one.name} ({one.player}). Points: {one.points}. Prize: {one.prize:,} ISK."
    yield from _restores(verdict)
    yield from _fairness(replace(verdict, entropy=[one for one in verdict.entropy if one.missed]))


def _evidence(verdict: Verdict, kept: int, has_keys: bool) -> Iterator[str]:
    if has_keys and isinstance(verdict, TournamentVerdict):
        yield "The service signed every log." if verdict.signed else "Not every log carries a signature."
    elif has_keys:
        yield "The service signed this log." if verdict.signed else "This log carries no signature."
    yield f"Kept hashes that match: {kept}." if kept else _NOTHING_KEPT


def _blame(verdict: Verdict, has_keys: bool) -> str:
    if verdict.proof:
        return "PROOF: the service's own signatures show a fault."
    if has_keys:
        return "The signatures don't show that the service is to blame: a holder of this file could be."
    return "To learn whether the service signed this, add --keys."


def _restores(verdict: Verdict) -> Iterator[str]:
    if verdict.restores:
        yield (
            f"Restores from a backup: {verdict.restores}. Each replaced a seed and voided any running game,"
            " so the operator could have used it to discard a deal."
        )


def _fairness(verdict: Verdict) -> Iterator[str]:
    names = {player.player: player.name for player in verdict.entropy}
    for player in verdict.entropy[:_MOST_LISTED]:
        yield (
            f"Entropy of {player.name} ({player.player}): fresh in {player.fresh} of {player.games} games."
            f" Revealed: {player.revealed}. Withheld: {player.missed}."
        )
    withheld_first = sorted(verdict.deals, key=lambda deal: not deal.missed)
    for deal in sorted(withheld_first[:_MOST_LISTED], key=lambda deal: deal.game):
        yield _deal(deal, names)
    if max(len(verdict.entropy), len(verdict.deals)) > _MOST_LISTED:
        yield "For the other players and games, use --json."
    if verdict.games_without_fresh_entropy:
        yield (
            "Games with nobody's fresh entropy, whose deal the service could have chosen:"
            f" {verdict.games_without_fresh_entropy}."
        )
    if any(deal.last for deal in verdict.deals):
        yield "With no reveal, a seat that knew the seed and came last could choose the deal."


def _deal(deal: Deal, names: dict[str, str]) -> str:
    def listed(players: list[str]) -> str:
        return ", ".join(names.get(player, player) for player in players)

    if deal.revealed:
        source = f"dealt with the reveal of {listed(deal.revealed)}"
    elif deal.last:
        source = f"no reveal; the entropy of {listed([deal.last])} came last"
    else:
        source = "no reveal; the service's seed came last"
    return f"Game {deal.game}: {source}." + (f" Withheld by {listed(deal.missed)}." if deal.missed else "")
