"""A table's events in words. Those of its game are told by the game."""

from collections.abc import Iterator, Sequence

from msgspec import convert
from msgspec.structs import replace

from engine.game import AnyGame, DeckShuffled, Preference
from engine.messages import Commanded, Event, Private
from engine.story import (
    Line,
    Phrase,
    PlayerPart,
    Who,
    cards,
    duration,
    isk,
    listed,
    moment,
    phrase,
    say,
)
from engine.table import events as e
from engine.table import hooks
from engine.table.flow import escrow
from engine.table.hosting import registry
from engine.table.seats import matches
from engine.table.settings import Settings, teams_of
from engine.table.state import Table
from engine.table.values import VOIDED, Result, Seat, last_to_add_entropy
from engine.table.words import option_words

_TABLE_EVENTS = frozenset(e.ALL)

_DEPARTURES: dict[e.Departure, str] = {
    "left": "by choice",
    "timed_out": "for too many time-outs in a row",
    "idle": "because nobody has moved for a day",
    "unattended": "because the table has been left to time out",
    "kicked": "on the order of the host or an operator",
    "closed": "as the table closes",
    "broke": "unable to pay for another game",
    "expelled": "removed by the operator",
}
_CLOSURES: dict[e.Closure, str] = {
    "host": "on the host's order",
    "operator": "on an operator's order",
    "idle": "after a day with no move",
    "unattended": "after too many time-outs with no move by a person",
    "empty": "as nobody sits at it",
    "games": "as its last game has been played",
    "match": "as too few are left to finish its match",
    "cancelled": "as its tournament has been cancelled",
    "fault": "as its game has a fault",
}


def known_at(seat: int | None, event: Event) -> Event:
    """The event as the player at a seat, or a spectator, saw it when it happened."""
    if getattr(event, "secret", None) is None or (isinstance(event, Private) and event.seat == seat):
        return event
    return replace(event, secret=None)


def tell(table: Table | None, event: Event) -> Sequence[Line]:
    """The event in words, given the table before it. A secret is told only if the event carries it."""
    if type(event) is e.TableCreated:
        return _opening(event)
    if type(event) is e.GameStarted:
        return list(_start(event))
    if table is None:
        raise ValueError(f"a table's history can't begin with {event.TYPE}")

    def who(seat: int) -> PlayerPart:
        return _named(table.seats[seat])

    if type(event) not in _TABLE_EVENTS:
        return table.rules.tell(table.dealt.state, event, who)
    if type(event) is e.GameEnded:
        return list(_ending(table, event, who))
    line = _told(table, event, who)
    return [line] if line else []


def _told(table: Table, event: Event, who: Who) -> Line | None:
    # Nearly every move has these three, and a pattern costs as much as a sentence.
    if type(event) is e.TurnStarted:
        if event.deadline is None:
            return say("detail", "{} is to move.", who(event.seat))
        return say("detail", "{} is to move, before {}.", who(event.seat), moment(event.deadline))
    if type(event) is e.TurnTaken:
        return _timing(table, who(event.seat), event.seat, event.bank_ms)
    if type(event) is e.EscrowFunded:
        template = "{} pays {} into Escrow, which now holds {}."
        return say("money", template, who(event.seat), isk(event.amount), isk(table.escrow + event.amount))

    match event:
        case Commanded():
            return None  # what came of it is told instead

        case e.TurnTimedOut(seat, deadline):
            late = moment(deadline), moment(table.at), duration(abs(table.at - deadline))
            side = "later" if table.at >= deadline else "EARLY"
            template = "{} runs out of time: the deadline was {}, and the time-out came at {}, {} {}."
            return say("clock", template, who(seat), *late, side)
        case e.ClockExtended(seat, gap_from, gap_to, deadline):
            whose = "the table's idle" if seat is None else phrase("{}'s", who(seat))
            gap = duration(gap_to - gap_from), moment(gap_from), moment(gap_to)
            template = "The service was out of reach for {}, from {} to {}, so {} deadline moves to {}."
            return say("clock", template, *gap, whose, moment(deadline))
        case e.IntervalBegan(until):
            return say("detail", "The next deal is due at {}.", moment(until))
        case e.GameSettled(number):
            return say("detail", "Game {} is settled.", number)
        case e.GameFaultFound(detail):
            return say("result", "{}", detail)
        case e.StandInBegan(seat, "forfeited"):
            return say(
                "table", "The table plays for {}, until each of the others has made a move.", who(seat)
            )
        case e.StandInBegan(seat):
            return say("table", "The table plays on for {}.", who(seat))

        case e.EscrowPaid(seat, _, amount):
            stack = isk(table.seats[seat].stack + amount)
            return say(
                "money", "{} is paid {} from Escrow, for a stack of {}.", who(seat), isk(amount), stack
            )
        case e.EscrowRolledOver(amount):
            return say("money", "The Escrow of {} rolls over to the next game.", isk(amount))
        case e.EscrowRefunded(seat, player, amount):
            home = "wallet" if seat is None else "stack"
            return say(
                "money", "{} of Escrow goes back to {}'s {}.", isk(amount), _by_id(table, player), home
            )

        case e.SeedCommitted(game, commitment):
            return say("fairness", "The service commits to the seed of game {}: {}.", game, commitment)
        case e.EntropySet(seat, entropy, deferred):
            deals = "after the locked one" if deferred else "to come"
            return say("fairness", '{} adds the entropy "{}" to the deals {}.', who(seat), entropy, deals)
        case e.EntropyCommitted(seat, commitment):
            return say("fairness", "{} commits to entropy: {}.", who(seat), commitment)
        case e.CommitmentsAwaited(seats, deadline):
            template = "The next deal waits for {} to commit to entropy, until {}."
            return say("fairness", template, listed(map(who, seats)), moment(deadline))
        case e.CommitmentWaitExtended(gap_from, gap_to, deadline):
            template = "The service was out of reach for {}, so the next deal waits for commitments until {}."
            return say("clock", template, duration(gap_to - gap_from), moment(deadline))
        case e.CommitmentsMissed(seats):
            return say("clock", "The next deal stops waiting for entropy from {}.", listed(map(who, seats)))
        case e.DealLocked(game, _, committed, deadline):
            template = "The deal of game {} is locked, and waits for {} to reveal, until {}."
            return say("fairness", template, game, listed(map(who, committed)), moment(deadline))
        case e.EntropyRevealed(seat, entropy):
            return say("fairness", '{} reveals the entropy "{}".', who(seat), entropy)
        case e.RevealExtended(gap_from, gap_to, deadline):
            template = "The service was out of reach for {}, so the locked deal waits until {}."
            return say("clock", template, duration(gap_to - gap_from), moment(deadline))
        case DeckShuffled(_, size, deck):
            order = phrase(", top first: {}", cards(*deck.cards)) if deck else ()
            return say("fairness", "The seed shuffles {} cards{}.", size, order)
        case e.LotDrawn(_, among, drawn):
            return say("fairness", "The seed draws {} by lot, from 0 to {}.", drawn, among - 1)

        case e.PlayerSeated(seat, _, name, amount) if table.match:
            template = "{} is seated by the tournament, with {} that is only for the score."
            return say("table", template, PlayerPart(name, seat), isk(amount))
        case e.MatchForfeited(seat):
            return say("result", "{} forfeits the match.", who(seat))
        case e.MatchExtended("draw"):
            return say("result", "The match is drawn, so a deciding game follows.")
        case e.MatchExtended():
            return say("result", "The match gets another game, in place of one that was voided.")
        case e.SeatHeld(seat, "timed_out") | e.PlayerLeft(seat, _, "timed_out") if matches.is_absent(
            table, seat
        ):
            return say("table", "{} is absent, having let their first turn run out.", who(seat))
        case e.PlayerLeft(seat, _, reason) if table.match:
            return say("table", "{} leaves, {}.", who(seat), _DEPARTURES[reason])
        case e.PlayerSeated(seat, _, name, amount):
            return say("table", "{} takes a seat, buying in for {}.", PlayerPart(name, seat), isk(amount))
        case e.PlayerInvited():
            return say("table", "The host invites a player.")
        case e.PlayerBarred():
            return say("table", "A player is barred from the table.")
        case e.StackToppedUp(seat, _, amount):
            stack = isk(table.seats[seat].stack + amount)
            return say("money", "{} tops up by {}, for a stack of {}.", who(seat), isk(amount), stack)
        case e.BuyInRejected(player, amount, _, _, detail):
            return say(
                "money", '{} goes back to {}, who is told: "{}"', isk(amount), _by_id(table, player), detail
            )
        case e.PreferenceSet(seat, name, choice):
            [kind] = (one for one in table.rules.moves if issubclass(one, Preference) and name == one.TYPE)
            return say("table", "{} now has {}.", who(seat), convert(choice, kind).in_words())
        case e.SatOut(seat) if table.settings.rematch == "ask":
            return say("table", "{} sits out, until they ask for another game.", who(seat))
        case e.SatOut(seat):
            return say("table", "{} sits out from the next game.", who(seat))
        case e.SatIn(seat):
            return say("table", "{} sits in from the next game.", who(seat))
        case e.SeatHeld(seat, reason):
            template = "{} is leaving, {}; the seat is held until the game is settled."
            return say("table", template, who(seat), _DEPARTURES[reason])
        case e.PlayerLeft(seat, _, reason, amount):
            return say(
                "table", "{} leaves, {}, and takes {} home.", who(seat), _DEPARTURES[reason], isk(amount)
            )
        case e.TablePaused():
            return say("clock", "An operator pauses the table, and its clocks stop.")
        case e.TableResumed(paused_ms):
            return say("clock", "An operator resumes the table after {}.", duration(paused_ms))
        case e.TableRestored():
            return _restoration(table, event)
        case e.TableUnlisted():
            return say("table", "An operator takes the table out of the lobby.")
        case e.CloseRequested(closure):
            return say("table", "The table will close once this game is settled, {}.", _CLOSURES[closure])
        case e.TableClosed(closure):
            return say("table", "The table closes, {}.", _CLOSURES[closure])

        case e.TurnCancelled() | e.IntervalEnded() | e.MatchReported() | e.StandInEnded():
            return None
        case e.TransferConfirmed() | e.TransfersDated():
            return None
    if line := hooks.tell(table, event, who):
        return line
    raise ValueError(f"{event.TYPE} has no place in a table's story")


def _opening(event: e.TableCreated) -> list[Line]:
    settings = event.settings
    game = registry.version(settings.game, event.game_version)
    template = 'The table "{}" opens for {}, with {} seats.'
    return [
        say("table", template, settings.name or "", game.name, settings.seats or 0),
        _terms(game, settings),
    ]


def _terms(game: AnyGame, settings: Settings) -> Line:
    clock = "Moves have no timer"
    if settings.turn_ms is not None:
        clock = f"A move may take {duration(settings.turn_ms)}"
        clock += f", and each player has a bank of {duration(settings.bank_ms)}" if settings.bank_ms else ""
    options = option_words.in_words(game, settings.options)
    return say("detail", "{}{}.", clock, options and f". {options}")


def _start(event: e.GameStarted) -> Iterator[Line]:
    """Restates the table, as the event does, so that one game's story stands alone."""
    settings, seats = event.table.settings, [s for s in event.table.seats if s.seat in event.players]
    players = listed(phrase("{} ({})", _named(seat), isk(seat.stack)) for seat in seats)
    game = registry.version(settings.game, event.version)
    yield say("game", "Game {} of {} begins, with {}.", event.number, game.name, players)
    if teams := teams_of(game, settings.options, event.players):
        names = {seat.seat: _named(seat) for seat in seats}
        sides = (listed(names[seat] for seat in team if seat in names) for team in teams)
        yield say("game", "The teams are {}.", listed(sides, ", against ", ", against "))
    if event.number > 1:
        yield _terms(game, settings)
    if carried := sum(event.table.carried.values()):
        yield say("money", "Escrow starts with the {} that rolled over.", isk(carried))
    fresh = listed(_named(seat) for seat in seats if seat.entropy_seq > event.seed_seq)
    seed = f", {event.secret.seed}," if event.secret else ""
    template = "Its seed{} was committed to at record {}, and {} added entropy after that."
    yield say("fairness", template, seed, event.seed_seq, fresh or "nobody")
    if event.revealed:
        revealed = listed(_named(seat) for seat in seats if seat.seat in event.revealed)
        yield say("fairness", "The deal was locked, and then took the reveal of {}.", revealed)
    else:
        last = last_to_add_entropy(seats, event.seed_seq)
        whose = phrase("{}'s entropy", _named(last)) if last else "the service's seed"
        yield say("fairness", "No reveal went into the deal, and {} came last.", whose)
    if event.missed:
        missed = listed(_named(seat) for seat in seats if seat.seat in event.missed)
        yield say("clock", "The cards are dealt without the entropy that {} had committed to.", missed)


def _restoration(table: Table, event: e.TableRestored) -> Line:
    template = (
        "The table is restored from a backup taken at {}, and anything that happened after that is undone.{}"
        " The next game gets a new seed, and players must commit to new entropy."
    )
    called_off = " The locked deal is cancelled." if table.lock else ""
    if event.voided_game:
        called_off = f" Game {event.voided_game} can't go on, since its cards may have been seen."
    return say("table", template, moment(event.backup_at), called_off)


def _timing(table: Table, player: PlayerPart, seat: int, bank_left_ms: int) -> Line | None:
    clock, bank_ms = table.dealt.clocks.get(seat), table.dealt.banks_ms[seat]
    if clock is None:
        return None  # a move out of turn
    taken_ms = table.at - clock.since
    if clock.deadline is not None and table.settings.turn_ms is not None:
        # Counted back from the deadline, so that an outage is no part of it.
        taken_ms = table.settings.turn_ms + bank_ms - (clock.deadline - table.at)
    if bank_left_ms == bank_ms:
        return say("detail", "{} takes {}.", player, duration(taken_ms))
    times = map(duration, (taken_ms, bank_ms - bank_left_ms, bank_left_ms))
    return say("clock", "{} takes {}, drawing {} from the bank, which has {} left.", player, *times)


def _ending(table: Table, ended: e.GameEnded, who: Who) -> Iterator[Line]:
    result = ended.result
    if result.reason == VOIDED:
        is_forced = table.closing == "fault" or "expelled" in table.departures.values()
        template = "{} voids game {}: nobody wins, and its payments go back."
        yield say("result", template, "The table" if is_forced else "An operator", result.number)
        return
    reason = table.rules.reasons.get(result.reason) or result.reason.replace("_", " ")
    paid = escrow.payees(result)
    if paid.keys() - {*result.winners}:
        verb = "win" if len(result.winners) > 1 else "wins"
        prize = phrase(", and {} share the Escrow of {}", listed(map(who, paid)), isk(result.escrow))
    else:
        verb = "share" if len(result.winners) > 1 else "wins"
        prize = phrase(" the Escrow of {}", isk(result.escrow)) if result.escrow else ()
    winners = listed(map(who, result.winners)) or "nobody"
    yield say("result", "Game {} is over ({}): {} {}{}.", result.number, reason, winners, verb, prize)
    if result.places and (result.scores or (ended.own_places and len(result.players) > 2)):
        yield say("result", "Places: {}.", listed(_placings(result.places, result, who), "; ", "; "))


def _placings(places: dict[str, int], result: Result, who: Who) -> Iterator[Phrase]:
    """Best first, as in `1. Ann and Cat (140)`."""
    teams, scores = result.teams or [(one.seat,) for one in result.players], result.scores or {}
    for team in sorted(teams, key=lambda team: places[str(team[0])]):
        own = dict.fromkeys(f"{scores[str(seat)]:,}" for seat in team if str(seat) in scores)
        score = f" ({', '.join(own)})" if own else ""
        yield phrase("{}. {}{}", places[str(team[0])], listed(map(who, team)), score)


def _named(seat: Seat) -> PlayerPart:
    return PlayerPart(seat.name, seat.seat)


def _by_id(table: Table, player: str) -> PlayerPart:
    """A player's name. A table remembers only those who sit at it or played its last game."""
    if seat := table.seat_of(player):
        return _named(seat)
    names = (
        {entrant.player: entrant.name for entrant in table.last_result.players} if table.last_result else {}
    )
    return PlayerPart(names.get(player, "an earlier player"), None)
