"""Laws of secrecy: what someone gets depends only on what they may know.

A card counts as seen once a view or a record names it to the viewer, unless it is in someone else's `hand`
while play goes on. So a game must name any card that it lets affect a public outcome, such as a score. And
only the game's own tests can tell that a card which it names from the stock was meant to stay hidden.
"""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import Any
from unittest.mock import patch

from msgspec.structs import asdict, replace

from engine import shuffle
from engine import table as tables
from engine.game import DeckShuffled, Move
from engine.messages import Commanded, Event, Order, Private, Refusal
from engine.table import Inputs, Table
from engine.table import events as e
from engine.table.commands import MoveAsStandIn
from engine.table.hosting.playing import next_stand_in
from engine.table.viewing import View, is_barred, you
from engine.testing.conformance import declarations
from engine.testing.conformance.contents import leaves
from engine.testing.conformance.sessions import Session
from engine.testing.driver import Commit

SPECTATOR = None


def a_viewers_own_secrets_are_enough_for_their_view(session: Session) -> None:
    log = session.log
    players = [event.player for event in log if type(event) is e.PlayerSeated]
    partial: dict[str | None, Table | None] = dict.fromkeys(
        [SPECTATOR, *Random(session.plan.seed).sample(players, 2)]
    )
    full = None
    for event in log:
        full = tables.evolve(full, event)
        public = _view(full, SPECTATOR)
        for viewer in partial:
            known = partial[viewer] = tables.evolve(partial[viewer], _as_known(event, viewer, full))
            assert _view(known, viewer) == replace(
                public, you=you(full, viewer), barred=is_barred(full, viewer)
            ), f"after record {full.seq}, the view of {viewer} rests on a secret that isn't theirs"


def unseen_cards_change_nothing_that_a_viewer_gets(session: Session) -> None:
    commits = session.commits
    random = Random(session.plan.seed)
    deck = list(declarations.deck(commits[0].after))
    every_move = declarations.well_formed_moves(session.game, deck)

    @cache
    def seen_in(place: int, viewer: str | None) -> set[Any]:
        return _seen(commits[place], viewer)

    arguments = [(move, set(leaves(move))) for move in every_move]
    deals = [place for place, commit in enumerate(commits) if _shuffles_whole(deck, commit)]
    for start in random.choices(deals, k=6) if deals else ():
        stretch = commits[start : start + random.choice([1, 3, 10, 40])]
        viewer = random.choice([SPECTATOR, *(seat.player for seat in stretch[0].after.seats.values())])
        unseen = sorted(set(deck).difference(*(seen_in(start + n, viewer) for n in range(len(stretch)))))
        if len(unseen) >= 2:
            held = set[str]().union(*(_held_by_others(commit.after, viewer) for commit in stretch))
            one = random.choice([card for card in unseen if card in held and random.random() < 0.8] or unseen)
            other = random.choice([card for card in unseen if card != one])
            probes = [move for move, named in arguments if {one, other} & named][:8]
            probes += random.sample(every_move, min(4, len(every_move)))
            _compare_worlds(stretch, viewer, {one: other, other: one}, probes)


def _compare_worlds(
    stretch: Sequence[Commit], viewer: str | None, swap: dict[str, str], probes: Sequence[Move]
) -> None:
    """Replays the commits with two cards swapped in every shuffle. The viewer must notice no difference."""
    fair = shuffle.shuffled

    def swapped(cards: Sequence[str]) -> tuple[str, ...]:
        return tuple(swap.get(card, card) for card in cards)

    twin = stretch[0].before
    for before, order, inputs, events, after in stretch:
        if before is None or twin is None or order is None:
            raise ValueError("a table's first commit deals nothing")
        if any(_legal(before, seat) != _legal(twin, seat) for seat in _moved_for(before, order, events)):
            return  # with other cards, the default move may be another
        with patch.object(shuffle, "shuffled", lambda cards, *draw: swapped(fair(swapped(cards), *draw))):
            decision = tables.decide(twin, _with_cards_swapped(order, swap), inputs)
        if isinstance(decision, Refusal) and order.by != viewer and order.command.TYPE in _moves(after):
            return  # with other cards, that player couldn't have made this move
        failure = f"swapping {' and '.join(swap)} shows to {viewer} by record {after.seq}"
        assert not isinstance(decision, Refusal), failure
        twin = decision.state
        assert _received(decision.events, twin, viewer) == _received(events, after, viewer), failure
        for probe in [Order(viewer, move) for move in probes] if viewer else ():
            assert _answer(twin, probe, inputs) == _answer(after, probe, inputs), failure


def _moved_for(table: Table, order: Order, events: Sequence[Event]) -> list[int]:
    """The seats for which a commit makes the default move, because they timed out or have left."""
    if isinstance(order.command, MoveAsStandIn) and (seat := next_stand_in(table)) is not None:
        return [seat]
    return [event.seat for event in events if isinstance(event, e.TurnTimedOut)]


def _legal(table: Table, seat: int) -> list[Move]:
    return list(table.rules.legal(table.dealt.state, seat, table.seats[seat].stack))


def _with_cards_swapped(order: Order, swap: dict[str, str]) -> Order:
    if not getattr(order.command, "LISTED", False):
        return order
    named = {name: swap[value] for name, value in asdict(order.command).items() if value in list(swap)}
    return replace(order, command=replace(order.command, **named))


def _moves(table: Table) -> list[str]:
    return [kind.TYPE for kind in table.rules.moves]


def _shuffles_whole(deck: Sequence[str], commit: Commit) -> bool:
    return any(isinstance(event, DeckShuffled) and event.size == len(deck) for event in commit.events)


def _seen(commit: Commit, viewer: str | None) -> set[Any]:
    named = set(leaves(_received(commit.events, commit.after, viewer)))
    return named - _held_by_others(commit.after, viewer) if commit.after.dealt.clocks else named


def _held_by_others(table: Table, viewer: str | None) -> set[str]:
    others = [number for number, seat in table.dealt.players.items() if seat.player != viewer]
    return {card for number in others for card in table.rules.hand(table.dealt.state, number)}


def _answer(table: Table, order: Order, inputs: Inputs) -> object:
    outcome = tables.decide(table, order, inputs)
    return (outcome.code, outcome.detail) if isinstance(outcome, Refusal) else "accepted"


def _received(events: Sequence[Event], table: Table, viewer: str | None) -> tuple[list[Event], View]:
    return [_as_known(event, viewer, table) for event in events], _view(table, viewer)


def _view(table: Table, viewer: str | None) -> View:
    return tables.view(table, viewer, head="", now=table.at)


def _as_known(event: Event, viewer: str | None, table: Table) -> Event:
    match event:
        case Commanded(by=by) if by == viewer:
            return event
        case Private(seat=seat) if table.dealt.players[seat].player == viewer:
            return event
    return replace(event, secret=None) if hasattr(event, "secret") else event
