"""A game of Videtwolle in words."""

from collections.abc import Iterator

from engine.messages import Event
from engine.story import Line, Who, cards, listed, say
from engine.videtwolle import messages as m
from engine.videtwolle.cards import Colour, Key, key
from engine.videtwolle.showdown import Outcome, Reason
from engine.videtwolle.state import State

_TIE_BREAKS = ("Pilots", "Factions", "Resources")

REASONS = {
    Reason.NO_WHITE.value: "nobody holds white",
    Reason.ONLY_WHITE.value: "only one hand holds white",
    Reason.DOMINATE_TIED.value: "a tie for best in white",
    Reason.CHALLENGER_TIED.value: "a tie for second best in white",
    Reason.DOMINATE_DEFENDED.value: "the Dominate defends",
    Reason.CHALLENGER_PREVAILED.value: "the Challenger prevails",
    Reason.CONFLICT_TIED.value: "the Conflict is tied",
}


def tell(state: State, event: Event, who: Who) -> list[Line]:
    match event:
        case m.HandDealt(seat, dealt):
            return [say("deal", "{} is dealt {}.", who(seat), cards(*dealt.cards) if dealt else "five cards")]
        case m.CardDrawn(seat, drawn):
            return [
                say("move", "{} builds, and draws {}.", who(seat), cards(drawn.card) if drawn else "a card")
            ]
        case m.CardDiscarded(seat, gone):
            return [say("move", "{} discards {}.", who(seat), cards(gone.card) if gone else "a card")]
        case m.PlayerReadied(seat):
            at_cap = ", having reached the Build Cap" if state.builds[seat] >= state.options.build_cap else ""
            return [say("move", "{} is Ready{}.", who(seat), at_cap)]
        case m.HandsCompared(hands, outcome):
            template = "{} shows {}: white {}, red {}, green {}."
            shown = [say("result", template, who(h.seat), cards(*h.cards), *h.strength) for h in hands]
            return [*shown, *_showdown({hand.seat: hand.cards for hand in hands}, outcome, who)]
        case m.TurnPassed():
            return []  # the table says who is to move
    raise ValueError(f"{event.TYPE} is no event of Videtwolle")


def _showdown(hands: dict[int, tuple[str, ...]], outcome: Outcome, who: Who) -> Iterator[Line]:
    white = {seat: key(hand, Colour.WHITE) for seat, hand in hands.items()}
    best, second = sorted(white.values(), reverse=True)[:2]
    level = listed(who(seat) for seat in white if white[seat] == second)
    match outcome:
        case Outcome(Reason.NO_WHITE):
            yield say("result", "Nobody holds white, so there is no Encounter.")
        case Outcome(Reason.ONLY_WHITE, int(winner)):
            yield say("result", "Only {} holds white, and wins with no Conflict.", who(winner))
        case Outcome(Reason.DOMINATE_TIED):
            template = "In the Encounter, {} tie in white, {}, so there is no Dominate."
            yield say("result", template, level, _margin(best, second))
        case Outcome(Reason.CHALLENGER_TIED, int(winner)):
            template = (
                "In the Encounter, {} dominates in white, {}; {} tie behind, so there is no Challenger."
            )
            yield say("result", template, who(winner), _margin(best, second), level)
        case Outcome(_, winner, int(dominate), int(challenger)):
            template = "In the Encounter, {} is the Dominate and {} the Challenger: in white it is {}."
            yield say("result", template, who(dominate), who(challenger), _margin(best, second))
            green, red = key(hands[dominate], Colour.GREEN), key(hands[challenger], Colour.RED)
            verb = {dominate: "holds off", challenger: "falls to", None: "ties with"}[winner]
            template = "In the Conflict, {}'s green {} {}'s red: {}."
            yield say("result", template, who(dominate), verb, who(challenger), _margin(green, red))


def tie_breaks(compared: m.HandsCompared) -> dict[str, str]:
    """What settled each comparison whose totals were level."""
    hands, outcome = {hand.seat: hand.cards for hand in compared.hands}, compared.outcome
    white = sorted((key(hand, Colour.WHITE) for hand in hands.values()), reverse=True)
    bouts = {"encounter": white[:2], "challenger": white[1:3] if outcome.dominate is not None else []}
    if outcome.dominate is not None and outcome.challenger is not None:
        bouts["conflict"] = [
            key(hands[outcome.dominate], Colour.GREEN),
            key(hands[outcome.challenger], Colour.RED),
        ]
    level = {
        name: pair for name, pair in bouts.items() if len(pair) == 2 and pair[0].total == pair[1].total > 0
    }
    return {name: _margin(*pair) for name, pair in level.items()}


def _margin(one: Key, other: Key) -> str:
    if one.total != other.total:
        return f"{one.total} to {other.total}"
    for suit, ours, theirs in zip(_TIE_BREAKS, one[1:], other[1:], strict=True):
        if ours != theirs:
            return f"{one.total} each, and {ours} to {theirs} in {suit}"
    return f"{one.total} each, and level in every suit"
