"""One player's turn in a round of betting."""

from collections.abc import Sequence

from engine.game import Move, Play
from engine.messages import Malformed, Refusal
from engine.vswp import messages as m
from engine.vswp import multipliers
from engine.vswp.cards import Role
from engine.vswp.effects import FLAPS
from engine.vswp.state import State


def can_bet(state: State) -> list[int]:
    """Those who have neither folded nor gone all in, in the order of play."""
    return [seat for seat in state.hand.live if state.chips[seat]]


def owed(state: State, seat: int) -> int:
    return state.hand.round.price - state.hand.round.bets.get(seat, 0)


def minimum_bet(state: State) -> int:
    return max(state.options.min_bet, state.hand.last_base)


def on_offer(state: State) -> tuple[str, ...]:
    """The multipliers that the chain and the community cards allow."""
    betting = state.hand.round
    if state.hand.over or not betting.base_bet:
        return ()
    return multipliers.following(betting.multiplier, state.faces(state.hand.community))


def is_squashed(state: State, seat: int) -> bool:
    """Whether there is a Joker in the Pit and another in the Flaps. Only that player knows."""
    places = (state.hand.pits.get(seat, ()), state.hand.community[FLAPS])
    return all(any(card.worth.role is Role.JOKER for card in state.faces(codes)) for codes in places)


def legal(state: State, seat: int) -> Sequence[Move]:
    if seat != state.hand.turn:
        return ()
    if state.hand.round.base_bet:
        names = () if is_squashed(state, seat) else _available(state, seat)
        return m.Call(), *map(m.Multiply, names), m.Fold()
    chips = state.chips[seat]
    return m.Check(), *map(m.Bet, sorted({min(minimum_bet(state), chips), chips})), m.Fold()


def costs(state: State, seat: int) -> dict[str, int]:
    """The chips that a call would take, and each multiplier that is open, by name."""
    if seat != state.hand.turn or not state.hand.round.base_bet:
        return {}
    return {name or m.Call.TYPE: _payment(state, seat, name)[0] for name in (None, *_available(state, seat))}


def act(play: Play[State], seat: int, move: Move) -> None:
    state = play.state
    if seat != state.hand.turn:
        raise Refusal("not_your_turn", "It isn't your turn to bet.")
    faces_bet = state.hand.round.base_bet > 0
    match move:
        case m.Fold():
            play.emit(m.Folded(seat, "chose"))
        case m.Check() | m.Bet() if faces_bet:
            raise Refusal("facing_bet", "There is a bet already. Call, multiply or fold.")
        case m.Check():
            play.emit(m.Checked(seat))
        case m.Bet(amount):
            _open(play, seat, amount)
        case _ if not faces_bet:
            raise Refusal("no_bet", "Nobody has bet yet. Check, bet or fold.")
        case m.Call():
            play.emit(m.Called(seat, *_payment(state, seat)))
        case m.Multiply(typed):
            _multiply(play, seat, _from_the_menu(state, seat, typed))
        case m.Declare(word, gesture):
            _declare(play, seat, [said for said in (word, gesture) if said is not None])


def _open(play: Play[State], seat: int, amount: int) -> None:
    state = play.state
    chips, least = state.chips[seat], minimum_bet(state)
    if amount > chips:
        raise Refusal("bet_too_large", f"You have {chips} chips. To go all in, bet exactly that.")
    if amount < min(least, chips):
        raise Refusal("bet_too_small", f"The least that you can bet is {min(least, chips)}.")
    rubber_chicken = amount == state.hand.round.previous_base
    play.emit(m.BetMade(seat, amount, max(amount, least), amount == chips, rubber_chicken))


def _available(state: State, seat: int) -> tuple[str, ...]:
    """The multipliers open to this seat, going by public facts only. So it ignores a Joker in the Pit."""
    return () if _hindrance(state, seat) else on_offer(state)


def _hindrance(state: State, seat: int) -> str | None:
    if state.chips[seat] <= owed(state, seat):
        return "To multiply, you need more chips than the call costs."
    if can_bet(state) == [seat]:
        return "To multiply, you need an opponent who isn't all in."
    return None


def _from_the_menu(state: State, seat: int, typed: str) -> str:
    name = multipliers.named(typed)
    if name is None:
        raise Malformed("unknown_multiplier", f"{typed!r} is no Bet Multiplier.")
    if name not in _available(state, seat):
        offered = " or ".join(on_offer(state)) or "nothing"
        raise Refusal(
            "multiplier_unavailable", _hindrance(state, seat) or f"What may come next is {offered}."
        )
    return name


def _declare(play: Play[State], seat: int, said: list[str]) -> None:
    if not said:
        raise Malformed("invalid_request", "A declaration needs a `word`, a `gesture` or both.")
    available = _available(play.state, seat)
    match list({multipliers.heard(part, available) for part in said}):
        case [str(name)]:
            _multiply(play, seat, name)
        case _:
            play.emit(m.Folded(seat, "misspoke"))


def _multiply(play: Play[State], seat: int, name: str) -> None:
    state = play.state
    if is_squashed(state, seat):
        raise Refusal("squashed_spin", "With a Joker in your Pit and one in the Flaps, you can't multiply.")
    play.emit(m.Multiplied(seat, name, *_payment(state, seat, name)))
    if (opponent := _gargled_by(state, seat, name)) is not None:
        play.emit(m.Gargled(opponent, state.chips[opponent]))


def _gargled_by(state: State, seat: int, multiplier: str | None) -> int | None:
    if multiplier != multipliers.GARGLE or not state.helmets_off:
        return None
    return next(other for other in state.players if other != seat)


def _payment(state: State, seat: int, multiplier: str | None = None) -> tuple[int, bool]:
    """What the seat adds in order to call or multiply, and whether that leaves it Backended."""
    betting = state.hand.round
    if (opponent := _gargled_by(state, seat, multiplier)) is not None:
        price = betting.bets.get(opponent, 0) + state.chips[opponent]
    else:
        price = betting.base_bet * multipliers.times(multiplier or betting.multiplier)
    amount = min(state.chips[seat], price - betting.bets.get(seat, 0))
    return amount, amount == state.chips[seat]
