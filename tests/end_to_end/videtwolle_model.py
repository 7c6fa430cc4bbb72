"""Videtwolle from the rule book alone. It imports nothing of the engine, so that it can judge it.

It doesn't shuffle. It is told which cards turned up, and checks that they could have.
"""

DECK = frozenset(colour + suit + number for colour in "WRG" for suit in "PFR" for number in "12345")


def key(hand, colour):
    cards = [card for card in hand if card[0] == colour]
    return sum(int(card[2]) for card in cards), *(sum(card[1] == suit for card in cards) for suit in "PFR")


def winners(hands):
    ranked = sorted(((key(hand, "W"), seat) for seat, hand in hands.items()), reverse=True)
    whites = [white for white, _ in ranked if white[0] > 0]
    dominate, challenger = ranked[0][1], ranked[1][1]
    if not whites:
        return []
    if len(whites) == 1:
        return [dominate]
    if whites[0] == whites[1]:
        return []
    if len(whites) > 2 and whites[1] == whites[2]:
        return [dominate]
    green, red = key(hands[dominate], "G"), key(hands[challenger], "R")
    return [] if green == red else [dominate if green > red else challenger]


class Model:
    def __init__(self, stacks, build_cost, build_cap):
        self.stacks, self.cost, self.cap = dict(enumerate(stacks)), build_cost, build_cap
        self.paid_in = dict.fromkeys(self.stacks, 0)
        self.lead = None
        self.rollovers = self.reshuffles = 0

    @property
    def escrow(self):
        return sum(self.paid_in.values())

    @property
    def able(self):
        return [seat for seat, stack in self.stacks.items() if stack >= self.cost]

    def deal(self, hands, first_lead):
        assert list(hands) == self.able
        self.hands = {seat: set(hand) for seat, hand in hands.items()}
        self.stock, self.discards = set(DECK.difference(*hands.values())), set()
        assert len(self.stock) == len(DECK) - 5 * len(hands)
        self.builds, self.ready = dict.fromkeys(hands, 0), set()
        self.turn = self.lead = first_lead if self.lead is None else self._after(self.lead)
        for seat in hands:
            self._pay(seat)

    def legal(self, seat):
        if seat in self.ready:
            return []
        if len(self.hands[seat]) == 6:
            return [{"type": "discard", "card": card} for card in self.hands[seat]]
        may_build = seat == self.turn and self.builds[seat] < self.cap and self.stacks[seat] >= self.cost
        return [{"type": "build"}] * may_build + [{"type": "ready"}]

    def build(self, seat, drawn):
        self._pay(seat)
        if not self.stock:
            self.stock, self.discards = self.discards, set()
            self.reshuffles += 1
        self.stock.remove(drawn)
        self.hands[seat].add(drawn)
        self.builds[seat] += 1

    def discard(self, seat, card):
        self.hands[seat].remove(card)
        self.discards.add(card)
        if self.builds[seat] == self.cap:
            self.ready.add(seat)
        self.turn = self._after(seat)

    def stand(self, seat):
        self.ready.add(seat)
        if seat == self.turn:
            self.turn = self._after(seat)

    def settle(self):
        if won := winners(self.hands):
            self.stacks[won[0]] += self.escrow
            self.paid_in = dict.fromkeys(self.stacks, 0)
        else:
            self.rollovers += 1

    def _pay(self, seat):
        self.stacks[seat] -= self.cost
        self.paid_in[seat] += self.cost

    def _after(self, seat):
        waiting = [other for other in self.hands if other not in self.ready]
        return min(waiting, key=lambda other: (other <= seat, other), default=None)
