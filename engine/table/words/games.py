"""The start and the end of a game or a tournament match, in words."""

from collections.abc import Iterator

from engine.story import Line, Phrase, Who, isk, listed, phrase, say
from engine.table import events as e
from engine.table.flow import escrow
from engine.table.hosting import registry
from engine.table.seats import matches
from engine.table.settings import teams_of
from engine.table.state import Table
from engine.table.values import VOIDED, Match, Result
from engine.table.words import fairness, life_cycle
from engine.table.words.cast import Cast

GameEvent = e.GameSettled | e.GameFaultFound | e.MatchForfeited | e.MatchExtended


def tell(table: Table, event: GameEvent, who: Cast) -> Line:
    match event:
        case e.GameSettled() if table.match and (standing := _match_standing(table, table.match, who)):
            return standing
        case e.GameSettled(number):
            return say("detail", "Game {} is settled.", number)
        case e.GameFaultFound(detail):
            return say("result", "{}", detail)
        case e.MatchForfeited(seat):
            return say("result", "{} forfeits the match.", who(seat))
        case e.MatchExtended("draw"):
            return say("result", "The match is drawn, so a deciding game follows.")
        case e.MatchExtended():
            return say("result", "The match gets another game, in place of one that was voided.")


def _match_standing(table: Table, match: Match, who: Cast) -> Line | None:
    """Who has won the match, if this was its last game or only one side is left, or else the score so far."""
    if table.closing or (table.last_result and table.last_result.reason == VOIDED):
        return None
    names = [who.player(one.player, one.name, seat) for seat, one in enumerate(match.scores)]
    sides = match.teams or tuple((seat,) for seat in range(len(names)))
    merits = {side: matches.merit([match.scores[seat] for seat in side]) for side in sides}
    left = [side for side in sides if merits[side].stayed]
    if len(left) == 1 and matches.awaits_a_first_move(table) and not table.is_in_last_game:
        return None  # a walkover has to be claimed by a move
    if not table.is_in_last_game and len(left) > 1:
        nets = (phrase("{} {}", name, f"{one.net:+,}") for name, one in zip(names, match.scores, strict=True))
        return say("result", "The match score is {}.", listed(nets))
    if not left:
        return say("result", "Everyone has forfeited, so nobody wins the match.")
    best = [side for side in left if merits[side] == max(merits.values())]
    first = [names[seat] for side in best for seat in side]
    if len(best) > 1:
        return say("result", "The match is drawn between {}.", listed(first))
    return say("result", "{} {} the match.", listed(first), "win" if len(first) > 1 else "wins")


def started(event: e.GameStarted, who: Who) -> Iterator[Line]:
    """Names the players and the terms again, so that one game's story can be read without the rest."""
    settings, seats = event.table.settings, [s for s in event.table.seats if s.seat in event.players]
    is_match = bool(event.table.match)
    players = listed(
        who(one.seat) if is_match else phrase("{} ({})", who(one.seat), isk(one.stack)) for one in seats
    )
    game = registry.version(settings.game, event.version)
    yield say("game", "Game {} of {} begins, with {}.", event.number, game.name, players)
    if teams := teams_of(game, settings.options, event.players):
        names = {seat.seat: who(seat.seat) for seat in seats}
        sides = (listed(names[seat] for seat in team if seat in names) for team in teams)
        yield say("game", "The teams are {}.", listed(sides, ", against ", ", against "))
    if event.number > 1:
        yield life_cycle.terms(game, settings)
    if carried := sum(event.table.carried.values()):
        yield say(
            "money",
            "Escrow starts with the {} that rolled over.",
            f"{carried:,}" if is_match else isk(carried),
        )
    yield from fairness.sources_of_the_deal(event, seats, who)


def ended(table: Table, event: e.GameEnded, who: Who) -> Iterator[Line]:
    result = event.result
    if result.reason == VOIDED:
        is_forced = table.closing == "fault" or "expelled" in table.departures.values()
        template = "{} voids game {}: nobody wins, and its payments go back."
        yield say("result", template, "The table" if is_forced else "An operator", result.number)
        return
    reason = table.rules.reasons.get(result.reason) or result.reason.replace("_", " ")
    paid = escrow.payees(result)
    prize: Phrase = ()
    if table.match:
        verb = "win" if len(result.winners) > 1 else "wins"
    elif paid.keys() - {*result.winners}:
        verb = "win" if len(result.winners) > 1 else "wins"
        prize = phrase(", and {} share the Escrow of {}", listed(map(who, paid)), isk(result.escrow))
    else:
        verb = "share" if len(result.winners) > 1 else "wins"
        prize = phrase(" the Escrow of {}", isk(result.escrow)) if result.escrow else ()
    winners = listed(map(who, result.winners)) or "nobody"
    yield say("result", "Game {} is over ({}): {} {}{}.", result.number, reason, winners, verb, prize)
    if result.places and (result.scores or (event.own_places and len(result.players) > 2)):
        yield say("result", "Places: {}.", listed(_placings(result.places, result, who), "; ", "; "))


def _placings(places: dict[str, int], result: Result, who: Who) -> Iterator[Phrase]:
    """Each team's or player's place and score, best first, as in `1. Ann and Cat (140)`."""
    teams, scores = result.teams or [(one.seat,) for one in result.players], result.scores or {}
    for team in sorted(teams, key=lambda team: places[str(team[0])]):
        own = dict.fromkeys(f"{scores[str(seat)]:,}" for seat in team if str(seat) in scores)
        score = f" ({', '.join(own)})" if own else ""
        yield phrase("{}. {}{}", places[str(team[0])], listed(map(who, team)), score)
