"""Folds events into a tournament's state. It checks no rules, since `decide` has done that."""

from typing import Any

from msgspec.structs import replace

from engine.messages import Commanded, Event
from engine.table import versions as table_versions
from engine.table.events import TransferConfirmed, TransfersDated
from engine.table.hosting import registry
from engine.tournament import events as e
from engine.tournament import versions
from engine.tournament.state import WIN, Contender, Payout, Round, Tournament


def evolve(tournament: Tournament | None, event: Event) -> Tournament:
    if tournament is not None:
        return _recorded(replace(tournament, seq=tournament.seq + 1), event)
    if not isinstance(event, e.TournamentCreated):
        raise ValueError(f"a tournament's history can't begin with {event.TYPE}")
    ruleset = versions.ruleset(event.version)
    rules = registry.version(event.terms.game, event.game_version)
    return Tournament(
        id=event.tournament,
        ruleset=ruleset,
        host=event.by,
        created_at=event.at,
        terms=event.terms,
        rules=rules,
        shape=event.terms.shape(rules, ruleset),
        table_version=table_versions.ruleset(event.table_version).version,
        seed=event.secret.seed if event.secret else None,
        seq=1,
        at=event.at,
        dates_transfers=ruleset.dates_transfers,
    )


def _recorded(state: Tournament, event: Event) -> Tournament:
    match event:
        case Commanded(at=at):
            return replace(state, at=at)
        case e.PlayerJoined(player, name, amount, _, automated, commits, partner):
            entrants = state.entrants | {player: Contender(player, name, automated, commits, partner)}
            return replace(state, entrants=entrants, joins=state.joins + 1, escrow=state.escrow + amount)
        case e.JoinRejected():
            return state
        case e.EntryRefunded(player, amount, transfer):
            if state.status == "open":
                state = replace(
                    state, entrants={id: one for id, one in state.entrants.items() if id != player}
                )
            else:
                state = _with(state, player, refunded=True)
            return _sent_home(state, transfer, Payout(player, amount, True, state.at, is_prize=False))
        case e.PlayerWithdrew(player, absent):
            state = _with(state, player, chose_to_go=not absent, absent=absent)
            return _withdrawn(state, player, tell=state.ruleset.tells_of_withdrawals)
        case e.PlayerDisqualified(player):
            state = replace(_with(state, player, disqualified=True), barred=(*state.barred, player))
            return _withdrawn(state, player, tell=True) if state.rounds else state
        case e.DeparturesSent():
            return _with_round(state, departing=())
        case e.TournamentStarted(seeding, rounds, teams, left_out):
            for seed, team in enumerate(teams or [(player,) for player in seeding], 1):
                for player in team:
                    state = _with(state, player, seed=seed, team=team if teams else ())
            return replace(state, status="running", planned_rounds=rounds, left_out=left_out)
        case e.RoundPaired(number, pairings, byes):
            for one in (state.entrants[player] for player in byes):
                earned = {"byes": one.byes + 1, "points": one.points + WIN, "survived": one.survived + 1}
                state = _with(state, one.player, **earned)
            return replace(
                state, rounds=(*state.rounds, Round(number, {one.table: one for one in pairings}, byes))
            )
        case e.TablesOpened():
            return _with_round(state, is_open=True)
        case e.TablesCalledOff():
            return _with_round(replace(state, is_called_off=True), is_open=True)
        case e.TournamentUnlisted():
            return replace(state, is_unlisted=True)
        case e.TournamentRestored(secret=secret):
            return replace(state, seed=secret.seed if secret else None)
        case e.MatchDecided(table, placings, committers, separator):
            if separator:
                state = _with_round(state, separators=state.rounds[-1].separators | {table: separator})
            for placing in placings:
                state = _placed(state, placing, placings)
                state = _with(state, placing.player, commits=placing.player in committers)
            return _with_round(state, placings=state.rounds[-1].placings | {table: placings})
        case e.TournamentFinished():
            return replace(state, status="finished")
        case e.PrizePaid(player, amount, transfer):
            return _sent_home(
                _with(state, player, prize=amount),
                transfer,
                Payout(player, amount, True, state.at, is_prize=True),
            )
        case e.TournamentCancelled(reason):
            return replace(state, status="cancelled", cancellation=reason)
        case TransferConfirmed(transfer):
            return replace(state, outbox={id: sent for id, sent in state.outbox.items() if id != transfer})
        case TransfersDated():
            return replace(state, dates_transfers=True)
    raise ValueError(f"{event.TYPE} can't happen to a tournament that already exists")


def _placed(state: Tournament, own: e.Placing, all_at_the_table: tuple[e.Placing, ...]) -> Tournament:
    was = state.entrants[own.player]
    others = [other for other in all_at_the_table if other.player not in was.members]
    sides = [other for other in others if state.entrants[other.player].leads_a_side]
    missed = [other for other in sides if any(one.forfeited and not one.played for one in (own, other))]
    return _with(
        state,
        own.player,
        points=was.points + own.points,
        net=was.net + own.net,
        opponents=(*was.opponents, *(other.player for other in others)),
        faced=(*was.faced, *(other.player for other in sides if other not in missed)),
        missed=(*was.missed, *(other.player for other in missed)),
        played=was.played or own.played,
        survived=was.survived + (not own.eliminated),
        place_at_table=own.place or 0,
        out_in=len(state.rounds) if own.eliminated else was.out_in,
        eliminated=own.eliminated,
        forfeited=own.forfeited,
    )


def _withdrawn(state: Tournament, player: str, tell: bool) -> Tournament:
    for one in (state.entrants[member] for member in state.entrants[player].members):
        state = _with(state, one.player, withdrawn=True, out_in=one.out_in or len(state.rounds))
    latest = state.rounds[-1]
    if tell and any(player in pairing.players for pairing in latest.unfinished):
        return _with_round(state, departing=(*latest.departing, player))
    return state


def _sent_home(state: Tournament, transfer: str, payout: Payout) -> Tournament:
    return replace(state, escrow=state.escrow - payout.amount, outbox=state.outbox | {transfer: payout})


def _with(state: Tournament, player: str, **changes: Any) -> Tournament:
    return replace(state, entrants=state.entrants | {player: replace(state.entrants[player], **changes)})


def _with_round(state: Tournament, **changes: Any) -> Tournament:
    return replace(state, rounds=(*state.rounds[:-1], replace(state.rounds[-1], **changes)))
