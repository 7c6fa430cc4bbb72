"""What a tournament's commits have to tell its entrants."""

from collections.abc import Iterable, Iterator, Sequence

from engine.messages import Commanded, Decision, Event
from engine.tournament import Tournament, standings
from engine.tournament import events as e
from services.features.notices import letters
from services.features.notices.letters import Draft, isk, quoted
from services.platform.commit.tournaments import TOURNAMENTS

_CANCELLATIONS: dict[e.Cancellation, str] = {
    "host": "by its host",
    "operator": "by the operator",
    "too_few": "as too few had entered",
    "never_started": "as its host never started it",
    "no_winner": "as nobody who could win it had played",
}
_OUTCOMES: dict[e.Outcome | None, str] = {
    "won": "You won your match",
    "drawn": "You drew your match",
    "lost": "You lost your match",
    "walkover": "You won by a walkover",
    "forfeited": "You forfeited your match",
    "absent": "You made no move, and so forfeited your match",
    None: "You finished your match",
}


def _drafts(before: Tournament, decision: Decision[Tournament]) -> Iterable[Draft]:
    """A player isn't told of what they did themselves."""
    actor = next((event.by for event in decision.events if isinstance(event, Commanded)), None)
    told = _told(decision.events, before, decision.state)
    return letters.merged(draft._replace(tournament=before.id) for draft in told if draft.player != actor)


def _told(events: Sequence[Event], before: Tournament, state: Tournament) -> Iterator[Draft]:
    name = quoted(state.terms.name)
    places = _places(state) if state.status == "finished" else {}
    disqualified = {event.player for event in events if isinstance(event, e.PlayerDisqualified)}
    for event in events:
        match event:
            case e.MatchDecided(table, placings):
                for own in placings:
                    text = f"{_OUTCOMES[own.outcome]} in round {len(before.rounds)} of {name}."
                    is_out = own.eliminated or own.outcome == "absent"
                    text += " You are out." if is_out and state.status == "running" else ""
                    yield Draft(own.player, "match_ended", text, table, is_routine=own.outcome != "absent")
            case e.PlayerDisqualified(player):
                yield Draft(player, "disqualified", f"The operator disqualified you from {name}.")
                yield from _to_partners(state, player, f"Your partner was disqualified from {name}")
            case e.PlayerWithdrew(player, absent=False):
                yield from _to_partners(state, player, f"Your partner withdrew from {name}")
            case e.PrizePaid(player, amount):
                text = f"{name} is over, and you came {_ordinal(places[player])} of {len(state.sides)}."
                if amount:
                    yield Draft(player, "prize", f"{text} Your prize of {isk(amount)} went to your wallet.")
                else:
                    yield Draft(player, "tournament_finished", text)
            case e.EntryRefunded(player, amount):
                refund = f"Your entry fee of {isk(amount)} was refunded." if amount else ""
                if player not in disqualified:
                    yield _refund(state, player, refund)
                elif refund:
                    yield Draft(player, "disqualified", refund)


def _refund(state: Tournament, player: str, refund: str) -> Draft:
    name = quoted(state.terms.name)
    if state.cancellation:
        text = f"{name} was cancelled, {_CANCELLATIONS[state.cancellation]}."
        return Draft(player, "tournament_cancelled", f"{text} {refund}".strip())
    if player in state.left_out:
        return Draft(player, "refund", f"{name} began without you, as no team had room. {refund}".strip())
    return Draft(player, "refund", f"{name} is over, and you had no chance to play it out. {refund}".strip())


def _to_partners(state: Tournament, player: str, cause: str) -> Iterator[Draft]:
    team = state.entrants[player].team if player in state.entrants else ()
    return (Draft(one, "seat_lost", f"{cause}, so your team is out.") for one in team if one != player)


def _places(state: Tournament) -> dict[str, int]:
    ranked = enumerate(standings.ranked(state), 1)
    return {player: place for place, one in ranked for player in one.side.members}


def _ordinal(number: int) -> str:
    ending = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


_CAUSES = e.MatchDecided, e.PlayerDisqualified, e.PlayerWithdrew, e.PrizePaid, e.EntryRefunded
OUTBOX = letters.outbox(TOURNAMENTS, _CAUSES, _drafts)
