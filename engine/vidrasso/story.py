"""A match of Vidrasso in words."""

from engine.messages import Event
from engine.story import Line, Who, cards, counted, phrase, say
from engine.vidrasso import messages as m
from engine.vidrasso.cards import SUITS
from engine.vidrasso.state import State
from engine.vidrasso.tricks import Why

_BECAUSE = {
    Why.SECOND_TRUMP_RANK: "both are of the trump rank, and the second wins",
    Why.TRUMP_RANK: "it is of the trump rank",
    Why.STRONGER: "it is the stronger of the suit",
    Why.TRUMP_SUIT: "it is of the trump suit",
    Why.SUIT_LED: "it is of the suit led",
}


def tell(state: State, event: Event, who: Who) -> list[Line]:
    match event:
        case m.CardPlayed(seat, card, pile):
            verb, source = "plays" if state.trick else "leads", "" if pile is None else ", a strawman"
            return [say("move", "{} {} {}{}.", who(seat), verb, cards(card), source)]
        case m.TrickWon(winner, leader, trick, points, reason):
            best, beaten = map(cards, trick if winner == leader else reversed(trick))
            template = "{} takes the trick for {} points, making {} this round: {} beats {}, as {}."
            so_far = state.sides[winner].points + points
            return [say("result", template, who(winner), points, so_far, best, beaten, _BECAUSE[reason])]
        case m.StrawmanTurnedUp(seat, _, card):
            return [say("deal", "{} turns up the strawman {}.", who(seat), cards(card))]

        case m.RoundBegan(number, dealer, leader):
            return [say("game", "Round {} begins: {} deals, and {} leads.", number, who(dealer), who(leader))]
        case m.StrawmenDealt(seat, face_up, under):
            hidden = phrase("the face-down {}", cards(*under.cards)) if under else "five face-down cards"
            return [say("deal", "{}'s strawmen are {}, on top of {}.", who(seat), cards(*face_up), hidden)]
        case m.HandDealt(seat, dealt):
            return [
                say("deal", "{} is dealt {}.", who(seat), cards(*dealt.cards) if dealt else "eight cards")
            ]
        case m.SuitChosen(None, suit):
            return [say("deal", "The lot makes {} the trump suit.", SUITS[suit])]
        case m.SuitChosen(int(seat), suit):
            return [say("move", "{} makes {} the trump suit.", who(seat), SUITS[suit])]
        case m.RankChosen(seat, rank):
            return [say("move", "{} makes {} the trump rank.", who(seat), "the Ace" if rank == 1 else rank)]
        case m.CardSetAside(seat, chosen):
            card_told = cards(chosen.card) if chosen else "a card"
            is_gift = state.options.set_aside == "gift"
            gift = phrase(", as a gift for {} to score", who(state.opponent(seat))) if is_gift else ()
            return [say("move", "{} sets {} aside{}.", who(seat), card_told, gift)]

        case m.RoundScored(tallies):
            put_away = {tally.seat: tally.set_aside for tally in tallies}
            return [_scored(state, tally, put_away, who) for tally in tallies]
        case m.MatchResigned(seat):
            return [say("move", "{} forfeits the match.", who(seat))]
    raise ValueError(f"{event.TYPE} is no event of Vidrasso")


def _scored(state: State, tally: m.Tally, put_away: dict[int, str], who: Who) -> Line:
    giver = state.opponent(tally.seat) if state.options.set_aside == "gift" else tally.seat
    return say(
        "result",
        "{} scores {} in round {}: {} in tricks and {} for the {} that {} set aside, "
        "for a total of {} towards {}.",
        who(tally.seat),
        counted(tally.from_tricks + tally.from_set_aside, "point"),
        state.round,
        tally.from_tricks,
        tally.from_set_aside,
        cards(put_away[giver]),
        who(giver),
        tally.score,
        state.options.target,
    )
