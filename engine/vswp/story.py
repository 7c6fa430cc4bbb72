"""A game of Viking Secret Wildcard Poker in words."""

from collections.abc import Iterator

from engine.messages import Event
from engine.story import Line, Phrase, Who, cards, chips, counted, listed, phrase, say, titled
from engine.vswp import messages as m
from engine.vswp import multipliers, showdown
from engine.vswp.state import State

_FOLDS = {
    "chose": "{} folds.",
    "misspoke": "{} calls a Bet Multiplier that isn't on offer, and so folds.",
    "timed_out": "{} is folded by the clock.",
    "left": "{} folds on leaving.",
}
_DELIVERIES = {
    "wicket": "a wicket, worth a point",
    "miss": "a miss",
    "deflected": "deflected",
    "leg_before_wicket": "Leg Before Wicket, worth a point. The twenty-minute argument is noted",
}


def tell(state: State, event: Event, who: Who) -> list[Line]:
    match event:
        case m.ActionPassed():
            return []  # the table says who is to move
        case m.Checked(seat):
            return [say("move", "{} checks.", who(seat))]
        case m.BetMade(seat, amount, base, backended, rubber_chicken):
            short = phrase("; the base bet is {}", chips(base)) if base != amount else ()
            chicken = ", the last round's base bet again: a Rubber Chicken" if rubber_chicken else ""
            return [
                say("move", "{} bets {}{}{}{}.", who(seat), chips(amount), chicken, _all_in(backended), short)
            ]
        case m.Called(seat, amount, backended):
            return [say("move", "{} calls for {}{}.", who(seat), chips(amount), _all_in(backended))]
        case m.Multiplied(seat, to, amount, backended):
            price = f"{multipliers.times(to)} times the base bet of {state.hand.round.base_bet:,}"
            if to == multipliers.GARGLE and state.helmets_off:
                price = "at Helmets Off"
            template = "{} multiplies to {}, {}, putting in {}{}."
            return [say("move", template, who(seat), titled(to), price, chips(amount), _all_in(backended))]
        case m.Gargled(seat, amount):
            template = "The Gargle puts {} all in for {}, and lets them score with only one Pit card."
            return [say("move", template, who(seat), chips(amount))]
        case m.Folded(seat, reason):
            return [say("move", _FOLDS[reason], who(seat))]

        case m.HandBegan():
            return list(_opening(state, event, who))
        case m.AntePaid(seat, amount):
            return [say("money", "{} antes {}.", who(seat), chips(amount))]
        case m.PitDealt(seat, pit):
            return [
                say(
                    "deal", "{} is dealt {} in the Pit.", who(seat), cards(*pit.cards) if pit else "two cards"
                )
            ]
        case m.CommunityDealt(street, dealt):
            template = "Dealt to the {}: {}, with {} in the pot."
            return [say("deal", template, titled(street), cards(*dealt), chips(state.hand.pot))]

        case m.HandsShown(hands, topsy_turvy, on_the_ring):
            turned = [say("result", "It is Tuesday evening, so drinks count the other way round.")]
            return [
                *(turned if topsy_turvy and state.hand.drinks else []),
                *(
                    [say("result", "The card on the One Ring is {}.", cards(on_the_ring))]
                    if on_the_ring
                    else []
                ),
                *(_shown(state, hand, who) for hand in hands),
                *(
                    say("result", "{} bears the Ring, and loses.", who(h.seat))
                    for h in hands
                    if h.bears_the_ring
                ),
            ]
        case m.ChipsReturned(seat, amount):
            return [say("money", "{} takes back {} that nobody matched.", who(seat), chips(amount))]
        case m.PotWon():
            return [_pot(state, event, who)]
        case m.HandEnded(number, out):
            counts = listed(
                phrase("{} has {}", who(seat), chips(state.chips[seat])) for seat in state.players
            )
            gone = [say("result", "{} has no chips left, and is out.", who(seat)) for seat in out]
            return [say("money", "After hand {}, {}.", number, counts), *gone]

        case m.StayingForTheHand(seat):
            return [say("game", "{} is all in, and so stays for this hand.", who(seat))]
        case m.ChipsForfeited(seat, amount):
            return [say("money", "{} forfeits {} by leaving.", who(seat), chips(amount))]
        case m.EndAgreed(seat):
            return [say("move", "{} agrees to end the game.", who(seat))]

        case m.GuardTaken(seat):
            return [say("move", "{} takes guard.", who(seat))]
        case m.Bowled(seat, guard, delivery):
            at = () if guard is None else phrase(" at {}", who(guard))
            return [say("move", "{} bowls{}: {}.", who(seat), at, _DELIVERIES[delivery])]
        case m.ObjectOffered(seat, name):
            return [say("move", '{} offers "{}" as a stake.', who(seat), name)]
        case m.ObjectVoted(seat, agree, value):
            worth = () if value is None else phrase(", and would value it at {}", chips(value))
            return [say("move", "{} votes {} the object{}.", who(seat), "for" if agree else "against", worth)]
        case m.ObjectDeclined(_, name):
            return [say("result", '"{}" stays outside the game.', name)]
        case m.ObjectAgreed(_, name, average):
            return [say("result", '"{}" is taken as a stake. The average value is {}.', name, chips(average))]
        case m.ObjectValued(seat, name, value):
            return [say("money", '"{}" is inside, and gives {} {}.', name, who(seat), chips(value))]
    raise ValueError(f"{event.TYPE} is no event of Viking Secret Wildcard Poker")


def _opening(state: State, began: m.HandBegan, who: Who) -> Iterator[Line]:
    template = "Hand {} begins{}: {} has the button, and betting goes {}."
    helmets, order = (
        ", Helmets Off" if state.helmets_off else "",
        listed(map(who, began.order), last=", then "),
    )
    yield say("game", template, began.number, helmets, who(began.button), order)
    if began.number == state.options.max_hands > 1:
        yield say("game", "It is the last hand: after it, the most chips wins.")
    for glass in began.drinks:
        yield say("detail", "{} is drinking {}.", who(glass.seat), m.poured(glass.kind, glass.garnishes))


def _shown(state: State, hand: m.ShownHand, who: Who) -> Line:
    score = hand.score
    combo: Phrase = phrase("{}", titled(score.combo or "").replace("Spin ", "Spin-") or "no combo")
    if 0 < len(score.boosted) < len(score.cards):
        combo += phrase(" in {}", cards(*score.boosted))
    notes = "".join(f" {note}." for note in showdown.notes(state, hand))
    five, points = cards(*score.cards), counted(score.points, "point")
    template = "{} shows {} and scores {} from {}, with {}: {}.{}"
    return say(
        "result", template, who(hand.seat), cards(*hand.pit), points, five, combo, score.arithmetic, notes
    )


def _pot(state: State, won: m.PotWon, who: Who) -> Line:
    pot = phrase("{} of {}", "a side pot" if state.hand.won else "the pot", chips(won.amount))
    if state.hand.won and len(won.contenders) > 1:
        pot += phrase(" (contested by {})", listed(map(who, won.contenders)))
    if len(won.shares) > 1:
        shares = listed(phrase("{} takes {}", who(share.seat), chips(share.amount)) for share in won.shares)
        return say("result", "A tie splits {}: {}.", pot, shares)
    how = "with the best score" if len(won.contenders) > 1 else "uncontested"
    return say("result", "{} wins {}, {}.", who(won.shares[0].seat), pot, how)


def _all_in(backended: bool) -> str:
    return ", and is Backended (all in)" if backended else ""
