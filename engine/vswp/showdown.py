"""The end of a hand: who shows what, and who takes each pot."""

from engine.game import Play, equal_shares
from engine.vswp import cricket, drinks, effects, pots, weather
from engine.vswp import messages as m
from engine.vswp.cards import Trait
from engine.vswp.effects import scored, shows
from engine.vswp.state import State


def shown_hands(state: State, now: int) -> m.HandsShown:
    hand = state.hand
    topsy_turvy = drinks.is_topsy_turvy(now, state.options.utc_offset_minutes)
    community, glasses = state.faces(hand.community), {glass.seat: glass for glass in hand.drinks}
    pits = {seat: state.faces(hand.pits[seat]) for seat in sorted(hand.live)}
    # The card on the Ring is the bottom one of the deck. So dealing a Ring leaves no trace in the log.
    ring_is_out = any(shows(cards, Trait.ONE_RING) for cards in (community, *pits.values()))
    hidden = state.deck[hand.stock[-1]] if ring_is_out else None
    shown = []
    for seat, pit in pits.items():
        bonus = drinks.bonus(glasses.get(seat), len(state.players), topsy_turvy) + cricket.runs(state, seat)
        score = scored(pit, community, hidden=hidden, gargled=seat == hand.gargled, bonus=bonus)
        shown.append(m.ShownHand(seat, hand.pits[seat], score, shows(pit, Trait.ONE_RING)))
    return m.HandsShown(tuple(shown), topsy_turvy, hidden.code if hidden else None)


def notes(state: State, shown: m.ShownHand) -> list[str]:
    """What a score's arithmetic doesn't explain."""
    found = effects.notes(state.faces(shown.score.cards), state.faces(state.hand.community))
    runs = cricket.runs(state, shown.seat)
    if from_drink := shown.score.bonus - runs:
        [glass] = (one for one in state.hand.drinks if one.seat == shown.seat)
        found.append(f"Drink: {from_drink:+} for {m.poured(glass.kind, glass.garnishes)}")
    return [*found, f"Cricket: {runs:+}"] if runs else found


def award_pots(play: Play[State]) -> None:
    """Gives each pot to its winners. The last player unfolded wins without showing."""
    hand = play.state.hand
    points = dict.fromkeys(hand.live, (True, 0))
    if len(points) > 1:
        showdown = shown_hands(play.state, play.now)
        play.emit(showdown)
        points = {shown.seat: (not shown.bears_the_ring, shown.score.points) for shown in showdown.hands}
    layers, returned = pots.divide(hand.paid, hand.live)
    for seat, amount in returned.items():
        play.emit(m.ChipsReturned(seat, amount))
    for pot in layers:
        best = max(points[seat] for seat in pot.contenders)
        tied = [seat for seat in pot.contenders if points[seat] == best]
        shares = equal_shares(pot.amount, weather.round_from(hand.button or 0, hand.direction, tied))
        play.emit(m.PotWon(pot.amount, pot.contenders, tuple(m.Share(*share) for share in shares.items())))
