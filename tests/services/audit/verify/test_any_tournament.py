"""What holds of any tournament, whatever its game, and whoever stays away, withdraws or is banned."""

from random import Random

import pytest

from engine.messages import OPERATOR, SERVICE, Lane
from engine.table import commands as tc
from engine.table.events import GameEnded, TurnTaken
from engine.testing import registered
from engine.tournament import commands as c
from engine.tournament import events as e
from engine.tournament import viewing
from services.features.ratings import rating_model
from tests.engine import race
from tests.engine.race import RACE, RELAY
from tests.engine.tournament.director import Director
from tests.services.audit.exports import Stream
from tests.services.audit.verify.test_tournaments import logs_of, verdict_on

FEE = 101
TRIO = race.game("trio", range(3, 4))
PAIRS = race.game("pairs", range(4, 7, 2), lambda _, seats: list(zip(seats[::2], seats[1::2], strict=True)))
SHAPES = [("race", 2), ("race", 3), ("race", 5), ("relay", 4), ("videtwolle", 2), ("trio", 3), ("pairs", 6)]


def entered(random):
    game, seats = random.choice(SHAPES)
    options = (
        {}
        if game == "videtwolle"
        else {one: random.random() < 0.5 for one in ("plays_on", "pays_by_distance")}
    )
    cup = Director(
        game=game,
        seats=seats,
        options=options,
        format=random.choice(["knockout", "swiss"]),
        games=random.choice([1, 1, 2]),
        entry_fee=FEE,
        rated=True,
        seed=f"{random.getrandbits(256):064x}",
    )
    players = [f"p{number}" for number in range(random.randint(4, 11))]
    for number, player in enumerate(players):
        names_one = game == "relay" and random.random() < 0.6
        cup.send(
            player, c.Join(commits=random.random() < 0.2, partner=f"p{number ^ 1}" if names_one else None)
        )
    return cup.start()


def step(cup, table, absent, random):
    """One thing happens at the table. It is told of a departure at once, as a worker would tell it."""
    player, waiting = random.choice(table.scores).player, table.view().to_act
    match random.choices(["play", "withdraw", "ban", "void", "leave", "kick", "pause"], [100, *[1] * 6]):
        case ["withdraw"] if not cup.refusal(player, c.Withdraw()):
            table.attempt(player, tc.Leave())
        case ["ban"]:
            cup.refusal(OPERATOR, c.Disqualify(player))
            table.attempt(SERVICE, tc.ExpelPlayer(player))
        case ["void"]:
            table.attempt(OPERATOR, tc.Void())
        case ["leave"]:
            table.attempt(player, tc.Leave())
        case ["kick"]:
            table.attempt(OPERATOR, tc.Kick(random.randrange(len(table.scores))))
        case ["pause"] if not table.attempt(OPERATOR, tc.Pause()):
            table.attempt(OPERATOR, tc.Resume())
        case _ if waiting and table.state.seats[waiting[0]].player not in absent:
            table.play(waiting[0], random.choice(table.legal(waiting[0])))
        case _:
            table.run(Lane.CHORE if table.due(Lane.CHORE) else Lane.CLOCK)


def played_out(seed):
    cup, absent = entered(random := Random(seed)), set()
    flakiness = random.choice([0, 0.1, 0.3, 0.8])
    while cup.state.status == "running":
        absent |= {player for player in cup.state.entrants if random.random() < flakiness}
        for table in cup.open_tables():
            while table.state.status != "closed":
                step(cup, table, absent, random)
            cup.now, table.stream = max(cup.now, table.now), Stream(table)
            end = table.stream.stored[-1].public
            cup.report(table.state.id, table.scores, end.seq, end.hash)
    return cup


@pytest.mark.parametrize("seeds", [range(start, start + 50) for start in range(0, 200, 50)], ids=str)
def test_fees_are_conserved_only_those_who_played_are_paid_no_loser_gains_and_verify_agrees(seeds):
    for seed in seeds:
        with registered(RACE), registered(RELAY), registered(TRIO), registered(PAIRS):
            cup = played_out(seed)
            verdict = verdict_on(logs_of(cup))
        assert (verdict.reason, verdict.standings) == (None, viewing.participants(cup.state)), seed

        sent = cup.events(e.PrizePaid | e.EntryRefunded)
        assert sorted(one.player for one in sent) == sorted(
            one.player for one in cup.events(e.PlayerJoined)
        ), seed
        assert (sum(one.amount for one in sent), cup.state.escrow) == (FEE * len(sent), 0), seed

        tables = cup.tables.values()
        moved = {table.scores[turn.seat].player for table in tables for turn in table.events(TurnTaken)}
        banned = {one.player for one in cup.events(e.PlayerDisqualified)}
        assert {one.player for one in cup.events(e.PrizePaid) if one.amount} <= moved - banned, seed

        if cup.state.status == "finished" and cup.state.terms.format == "knockout":
            unbeaten = [one for one in cup.order if not one.out_in and one.played]
            assert cup.order[: len(unbeaten)] == unbeaten, seed

        results = [
            ended.result for table in tables for ended in table.events(GameEnded) if ended.result.ranks
        ]
        assert_no_loser_gains(results)


def assert_no_loser_gains(results):
    known = {}
    for result in results:
        before = {player: known.get(player, rating_model.Estimate()) for player in result.ranks}
        known |= (after := rating_model.rate(result, before))
        for one in (one for one in result.players if one.player in after):
            change, place = after[one.player].mu - before[one.player].mu, result.places[str(one.seat)]
            assert change <= 0 or place < max(result.places.values())
            assert change >= 0 or one.seat not in result.winners
