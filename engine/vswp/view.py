"""What everyone may know of a game, and what one player can add from their own Pit."""

from functools import lru_cache

from msgspec import Struct

from engine.vswp import betting, cricket, pots, showdown
from engine.vswp import messages as m
from engine.vswp.cards import Trait
from engine.vswp.effects import notes, scored, shows
from engine.vswp.options import Options, general_deck
from engine.vswp.pots import Pot
from engine.vswp.scoring import HAND_SIZE, PIT_SIZE, Score
from engine.vswp.state import Offer, State
from engine.vswp.weather import Direction


class Face(Struct, frozen=True, omit_defaults=True):
    """What a client needs in order to draw an add-on card, whose code is its name."""

    code: str
    role: str
    value: int
    suit: str | None = None
    traits: tuple[Trait, ...] = ()


class VswpState(Struct, frozen=True):
    """The public state of a game.

    `chips` are those not yet bet, `bets` this round's, and `pot` all that was bet and not yet paid.
    """

    hand_number: int
    hand_over: bool
    button: int | None
    direction: Direction
    order: tuple[int, ...]
    street: m.Street
    community: tuple[str, ...]
    players: tuple[int, ...]
    helmets_off: bool
    chips: dict[int, int]
    forfeited: int
    pot: int
    pots: list[Pot]
    bets: dict[int, int]
    base_bet: int
    minimum_bet: int
    rubber_chicken: bool
    multiplier: str | None
    chain: tuple[str, ...]
    next_multipliers: tuple[str, ...]
    price: int
    folded: tuple[int, ...]
    backended: list[int]
    gargled: int | None
    drinks: dict[int, m.Glass]
    agreed_to_end: tuple[int, ...]
    showdown: m.HandsShown | None
    score_notes: dict[int, list[str]]
    won: tuple[m.PotWon, ...]
    add_on_cards: tuple[Face, ...]
    offer: Offer | None
    objects: tuple[m.ObjectValued, ...]
    from_objects: int
    cricket: bool
    guards: tuple[int, ...]
    bowled: dict[int, m.Delivery]


class VswpInsight(Struct, frozen=True):
    """What one player can add from their Pit.

    `best` is your best five so far, before drinks, once there are five. `costs` are the chips that a call
    would take now, and each multiplier.
    """

    best: Score | None
    squashed: bool
    bears_the_ring: bool
    notes: list[str]
    costs: dict[str, int]


def view(state: State) -> VswpState:
    hand, betting_round = state.hand, state.hand.round
    backended = [] if hand.over else [seat for seat in sorted(hand.live) if not state.chips[seat]]
    return VswpState(
        hand_number=hand.number,
        hand_over=hand.over,
        button=hand.button,
        direction=hand.direction,
        order=hand.order,
        street=hand.street,
        community=hand.community,
        players=state.players,
        helmets_off=state.helmets_off,
        chips=state.chips,
        forfeited=state.forfeited,
        pot=hand.pot,
        pots=[] if hand.over or hand.won else pots.so_far(hand.paid, hand.live, backended),
        bets=betting_round.bets,
        base_bet=betting_round.base_bet,
        minimum_bet=betting.minimum_bet(state),
        rubber_chicken=betting_round.rubber_chicken,
        multiplier=betting_round.multiplier,
        chain=betting_round.chain,
        next_multipliers=betting.on_offer(state),
        price=betting_round.price,
        folded=hand.folded,
        backended=backended,
        gargled=hand.gargled,
        drinks={glass.seat: glass for glass in hand.drinks},
        agreed_to_end=state.agreed,
        showdown=hand.showdown,
        score_notes={one.seat: showdown.notes(state, one) for one in hand.showdown.hands}
        if hand.showdown
        else {},
        won=hand.won,
        add_on_cards=_faces(state.options) if state.options.add_ons else (),
        offer=state.offer,
        objects=state.objects,
        from_objects=state.from_objects,
        cricket=cricket.is_on(state),
        guards=hand.guards,
        bowled=hand.bowled,
    )


def insight(state: State, seat: int) -> VswpInsight:
    pit, community = state.faces(state.hand.pits.get(seat, ())), state.faces(state.hand.community)
    scorable = len(pit) == PIT_SIZE and len(pit) + len(community) >= HAND_SIZE
    best = scored(pit, community, gargled=seat == state.hand.gargled) if scorable else None
    return VswpInsight(
        best=best,
        squashed=betting.is_squashed(state, seat),
        bears_the_ring=shows(pit, Trait.ONE_RING),
        notes=notes(state.faces(best.cards), community) if best else [],
        costs=betting.costs(state, seat),
    )


@lru_cache(maxsize=256)
def _faces(options: Options) -> tuple[Face, ...]:
    return tuple(
        Face(card.code, card.worth.role.name.lower(), card.worth.value, card.suit, tuple(sorted(card.traits)))
        for card in general_deck(options).values()
        if not card.regular
    )
