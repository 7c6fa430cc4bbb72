"""The law that `legal` and `decide` agree."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import msgspec
from msgspec.structs import asdict, replace

from engine import table as tables
from engine.game import Move
from engine.messages import Order, Refusal
from engine.table import Inputs, Table
from engine.table.hosting.playing import open_turn
from engine.testing.conformance import declarations
from engine.testing.conformance.contents import leaves
from engine.testing.conformance.sessions import Session


def listed_moves_work_and_others_change_nothing(session: Session) -> None:
    commits = session.commits
    random = Random(session.plan.seed)
    every_move = declarations.well_formed_moves(session.game, declarations.deck(commits[0].after))
    naming = defaultdict(list)
    for move in every_move:
        for argument in leaves(move):
            naming[argument].append(move)
    once_listed: dict[str, Move] = {}
    for _, _, inputs, _, table in commits:
        contents = leaves(table)
        clocks = table.game.clocks if table.game else {}
        listed = {seat: list(tables.legal(table, seat)) for seat in table.seats}
        once_listed |= {repr(move): move for moves in listed.values() for move in moves}
        for seat in table.seats:
            deadline = clocks[seat].deadline if seat in clocks else None
            if deadline is not None and deadline <= inputs.now:
                continue
            assert listed[seat] or seat not in clocks, f"seat {seat} is on the clock with no legal move"
            _listed_moves_work(table, seat, listed[seat], inputs)
            hand = session.game.hand(table.dealt.state, seat) if seat in clocks else ()
            others = [move for moves in listed.values() for move in moves]
            others += [move for card in hand for move in naming[card]]
            others += [near for move in listed[seat] for near in declarations.nearby_amounts(move)]
            # Trying everything for every seat would take most of the suite's time.
            for pool in every_move, list(once_listed.values()):
                others += random.sample(pool, min(len(pool), 15 if seat in clocks else 1))
            _other_moves_are_refused(table, seat, others, listed[seat], inputs)
        assert leaves(table) == contents, "trying moves changed the state in place"


def _listed_moves_work(table: Table, seat: int, listed: Sequence[Move], inputs: Inputs) -> None:
    player = table.seats[seat].player
    turn = open_turn(table, table.seats[seat])
    for move in listed:
        assert move.LISTED, f"{move} is listed, though its type says that it never is"
        sent = msgspec.json.decode(msgspec.json.encode(replace(move, turn=turn)), type=type(move))
        outcome = tables.decide(table, Order(player, sent), inputs)
        assert not isinstance(outcome, Refusal), f"{move} is listed for seat {seat}, but refused: {outcome}"


def _other_moves_are_refused(
    table: Table, seat: int, moves: Sequence[Move], listed: Sequence[Move], inputs: Inputs
) -> None:
    for move in {id(move): move for move in moves}.values():
        if move not in listed:
            outcome = tables.decide(table, Order(table.seats[seat].player, move), inputs)
            may_work = not move.LISTED or _is_between(move, listed)
            assert may_work or isinstance(outcome, Refusal), f"{move} isn't listed for seat {seat}, but works"


def _is_between(move: Move, listed: Sequence[Move]) -> bool:
    """Whether the move differs from listed ones only by amounts between their least and most."""
    amounts = [name for name, value in asdict(move).items() if type(value) is int]
    alike = [
        other
        for other in listed
        if type(other) is type(move) and replace(other, **{n: getattr(move, n) for n in amounts}) == move
    ]
    offered = {name: [getattr(other, name) for other in alike] for name in amounts}
    return bool(alike) and all(min(ends) <= getattr(move, n) <= max(ends) for n, ends in offered.items())
