"""A game at one moment: the chips, the hand under way and its round of betting."""

from collections.abc import Iterable
from itertools import chain

from msgspec import Struct

from engine.vswp import messages as m
from engine.vswp import multipliers
from engine.vswp.cards import Deck, DeckCard
from engine.vswp.options import Options, general_deck
from engine.vswp.weather import Direction


class BettingRound(Struct, frozen=True):
    base_bet: int = 0
    chain: tuple[str, ...] = ()
    """The multipliers called so far."""
    bets: dict[int, int] = {}
    """An entry for each seat that has acted."""
    rubber_chicken: bool = False
    previous_base: int = 0

    @property
    def multiplier(self) -> str | None:
        return self.chain[-1] if self.chain else None

    @property
    def price(self) -> int:
        return self.base_bet * multipliers.times(self.multiplier)


class Hand(Struct, frozen=True):
    """The hand under way. Cards that the reader may not know are simply absent."""

    number: int = 0
    button: int | None = None
    direction: Direction = "right"
    order: tuple[int, ...] = ()
    drinks: tuple[m.Glass, ...] = ()
    stock: tuple[str, ...] = ()
    pits: dict[int, tuple[str, ...]] = {}
    community: tuple[str, ...] = ()
    street: m.Street = "pit"
    round: BettingRound = BettingRound()
    last_base: int = 0
    turn: int | None = None
    paid: dict[int, int] = {}
    pot: int = 0
    folded: tuple[int, ...] = ()
    gargled: int | None = None
    showdown: m.HandsShown | None = None
    won: tuple[m.PotWon, ...] = ()
    over: bool = True
    guards: tuple[int, ...] = ()
    bowled: dict[int, m.Delivery] = {}
    offered: tuple[int, ...] = ()
    """The seats that have offered an object since this hand ended."""

    @property
    def live(self) -> list[int]:
        return [seat for seat in self.order if seat not in self.folded]


class Offer(Struct, frozen=True):
    seat: int
    name: str
    votes: dict[int, m.ObjectVoted] = {}
    with_the_dealer: bool = False


class State(Struct, frozen=True):
    options: Options
    chips: dict[int, int]
    players: tuple[int, ...]
    """Those still in the game."""
    hand: Hand = Hand()
    leaving: tuple[int, ...] = ()
    agreed: tuple[int, ...] = ()
    forfeited: int = 0
    offer: Offer | None = None
    objects: tuple[m.ObjectValued, ...] = ()
    """The latest few objects that were accepted. `from_objects` counts the chips of all of them."""
    from_objects: int = 0
    out: tuple[tuple[int, ...], ...] = ()
    """The seats that have gone out of the game, earliest first. Those in one group are level."""

    @property
    def helmets_off(self) -> bool:
        return len(self.players) == 2

    @property
    def deck(self) -> Deck:
        return general_deck(self.options)

    def faces(self, codes: Iterable[str]) -> list[DeckCard]:
        deck = self.deck
        return [deck[code] for code in codes]


def begin(options: Options, seats: tuple[int, ...], _lead: int) -> State:
    return State(options, chips=dict.fromkeys(seats, options.chips), players=seats)


def cards(state: State) -> Iterable[str]:
    return chain(state.hand.stock, state.hand.community, *state.hand.pits.values())
