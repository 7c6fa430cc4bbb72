"""Players sitting down, sitting out and leaving, in words."""

from msgspec import convert

from engine.game import Preference
from engine.story import Line, PlayerPart, Who, isk, say
from engine.table import events as e
from engine.table.seats import matches
from engine.table.state import Table
from engine.table.words.cast import Cast

SeatEvent = e.PlayerSeated | e.PlayerInvited | e.PlayerBarred | e.PreferenceSet | e.SatOut | e.SatIn

DepartureEvent = e.SeatHeld | e.PlayerLeft | e.StandInBegan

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


def tell(table: Table, event: SeatEvent, who: Cast) -> Line:
    match event:
        case e.PlayerSeated(seat, player, name) if table.match:
            template = "{} is seated by the tournament. What is won or lost here is only for the score."
            return say("table", template, who.player(player, name, seat))
        case e.PlayerSeated(seat, player, name, amount):
            return say(
                "table", "{} takes a seat, buying in for {}.", who.player(player, name, seat), isk(amount)
            )
        case e.PlayerInvited():
            return say("table", "The host invites a player.")
        case e.PlayerBarred():
            return say("table", "A player is barred from the table.")
        case e.PreferenceSet(seat, name, choice):
            [kind] = (one for one in table.rules.moves if issubclass(one, Preference) and name == one.TYPE)
            return say("table", "{} now has {}.", who(seat), convert(choice, kind).in_words())
        case e.SatOut(seat) if table.settings.rematch == "ask":
            return say("table", "{} sits out, until they ask for another game.", who(seat))
        case e.SatOut(seat):
            return say("table", "{} sits out from the next game.", who(seat))
        case e.SatIn(seat):
            return say("table", "{} sits in from the next game.", who(seat))


def tell_departure(table: Table, event: DepartureEvent, who: Who) -> Line:
    match event:
        case e.SeatHeld(seat, "timed_out") | e.PlayerLeft(seat, _, "timed_out") if matches.is_absent(
            table, seat
        ):
            return say("table", "{} is absent, having let their first turn run out.", who(seat))
        case e.SeatHeld(seat, reason):
            template = "{} is leaving, {}; the seat is held until the game is settled."
            return say("table", template, who(seat), _DEPARTURES[reason])
        case e.PlayerLeft(seat, _, reason) if table.match:
            return say("table", "{} leaves, {}.", who(seat), _DEPARTURES[reason])
        case e.PlayerLeft(seat, _, reason, amount):
            return say(
                "table", "{} leaves, {}, and takes {} home.", who(seat), _DEPARTURES[reason], isk(amount)
            )
        case e.StandInBegan(seat, "forfeited"):
            return say(
                "table", "The table plays for {}, until each of the others has made a move.", who(seat)
            )
        case e.StandInBegan(seat):
            return say("table", "The table plays on for {}.", who(seat))


def name_of(table: Table, player: str, who: Cast) -> PlayerPart:
    """The name for a player's id. A story knows only those who have seats, or were in the last game."""
    if seat := table.seat_of(player):
        return who(seat.seat)
    for entrant in table.last_result.players if table.last_result else ():
        if entrant.player == player:
            return who.player(player, entrant.name)
    return PlayerPart("an earlier player", None)
