"""A toy game for results: each seat in turn runs a distance of its choice, and the furthest wins."""

import dataclasses
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from engine.game import Game, GameOptions, Move
from engine.messages import Event, Refusal


class Options(GameOptions, frozen=True):
    stake: Annotated[int, Meta(ge=0, le=1000)] = 10
    pays_by_distance: bool = False
    plays_on: bool = False


class Run(Move, frozen=True):
    far: Annotated[int, Meta(ge=0, le=3)]


class Ran(Event, frozen=True):
    seat: int
    far: int


class State(Struct, frozen=True):
    options: Options
    waiting: tuple[int, ...]
    ran: dict[int, int] = {}


def legal(state, seat, stack):
    return [Run(far) for far in range(4)] if seat in state.waiting[:1] else []


def game(id, seats, teams=None):
    def run(play, seat, far):
        play.emit(Ran(seat, far))
        if play.state.waiting:
            return
        ran = play.state.ran
        sides = teams(None, tuple(sorted(ran))) if teams else [[seat] for seat in ran]
        scores = {seat: sum(ran[one] for one in side) for side in sides for seat in side}
        places = {seat: 1 + sum(scores[side[0]] > own for side in sides) for seat, own in scores.items()}
        winners = sorted(seat for seat in ran if places[seat] == 1) if max(places.values()) > 1 else []
        shares = scores if winners and play.state.options.pays_by_distance else None
        play.end(winners, "finished", places=places, scores=scores, shares=shares)

    def decide(play, seat, move):
        if move not in legal(play.state, seat, 0):
            raise Refusal("not_your_turn", "It isn't your turn.")
        run(play, seat, move.far)

    def leave(play, seat):
        if play.state.options.plays_on:
            play.play_on_for(seat)
        elif seat in play.state.waiting:
            run(play, seat, 0)

    return Game(
        id=id,
        name=id.title(),
        seats=seats,
        teams=teams,
        options=Options,
        moves=(Run,),
        events=(Ran,),
        public_state=State,
        entry_fee=lambda options: options.stake,
        begin=lambda options, seats, lead: State(options, seats),
        deal=lambda play: None,
        decide=decide,
        time_out=lambda play, seat: run(play, seat, 0),
        leave=leave,
        evolve=lambda state, ran: replace(
            state,
            waiting=tuple(seat for seat in state.waiting if seat != ran.seat),
            ran=state.ran | {ran.seat: ran.far},
        ),
        to_act=lambda state: state.waiting[:1],
        legal=legal,
        view=lambda state: state,
    )


RACE = game("race", range(2, 7))
RELAY = game("relay", range(4, 5), teams=lambda options, seats: (seats[0::2], seats[1::2]))


def run_all(table, *distances):
    for far in distances:
        table.play(table.view().to_act[0], Run(far))
    return table


def doing(deed):
    """The race, with this in place of every move and time-out."""
    return dataclasses.replace(RACE, decide=lambda play, *_: deed(play), time_out=lambda play, _: deed(play))
