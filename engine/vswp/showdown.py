"""The end of a hand: who shows what, and who takes each pot."""

from engine.game import Play, equal_shares
from engine.vswp import drinks, pots, weather
from engine.vswp import messages as m
from engine.vswp.scoring import best_score
from engine.vswp.state import State


def shown_hands(state: State, now: int) -> m.HandsShown:
    hand = state.hand
    topsy_turvy = drinks.is_topsy_turvy(now, state.options.utc_offset_minutes)
    community, glasses = state.faces(hand.community), {glass.seat: glass for glass in hand.drinks}
    shown = []
    for seat in sorted(hand.live):
        bonus = drinks.bonus(glasses.get(seat), len(state.players), topsy_turvy)
        score = best_score(state.faces(hand.pits[seat]), community, gargled=seat == hand.gargled, bonus=bonus)
        shown.append(m.ShownHand(seat, hand.pits[seat], score))
    return m.HandsShown(tuple(shown), topsy_turvy)


def award_pots(play: Play[State]) -> None:
    """The last player unfolded wins without showing."""
    hand = play.state.hand
    points = dict.fromkeys(hand.live, 0)
    if len(points) > 1:
        showdown = shown_hands(play.state, play.now)
        play.emit(showdown)
        points = {shown.seat: shown.score.points for shown in showdown.hands}
    layers, returned = pots.divide(hand.paid, hand.live)
    for seat, amount in returned.items():
        play.emit(m.ChipsReturned(seat, amount))
    for pot in layers:
        best = max(points[seat] for seat in pot.contenders)
        tied = [seat for seat in pot.contenders if points[seat] == best]
        shares = equal_shares(pot.amount, weather.round_from(hand.button or 0, hand.direction, tied))
        play.emit(m.PotWon(pot.amount, pot.contenders, tuple(m.Share(*share) for share in shares.items())))
