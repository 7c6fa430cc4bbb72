"""What goes into a tournament's Escrow, and where it goes from there."""

import pytest

from engine import tournament
from engine.messages import OPERATOR, SERVICE, Refusal
from engine.table.settings import DAY_MS
from engine.testing import START
from engine.tournament import commands as c
from engine.tournament import events as e
from tests.engine.tournament.director import HOST, Director


def refunds(cup):
    return [(one.player, one.amount) for one in cup.events(e.EntryRefunded)]


@pytest.mark.parametrize(
    ("entrants", "terms", "paid"),
    [
        (3, {}, [300]),
        (4, {}, [280, 120]),
        (8, {}, [400, 240, 160]),
        (32, {}, [1280, 800, 480, 320, 160, 160]),
        (3, {"prizes": (34, 33, 33), "entry_fee": 1}, [3]),
        (2, {"prizes": (60, 20, 20)}, [150, 50]),
    ],
)
def test_the_prizes_are_the_whole_escrow(entrants, terms, paid):
    cup = Director(entrants, **{"entry_fee": 100} | terms).start().decide_all()
    assert [one.amount for one in cup.events(e.PrizePaid)] == paid + [0] * (entrants - len(paid))
    assert [one.player for one in cup.events(e.PrizePaid)] == [one.player for one in cup.order]
    assert (cup.state.status, cup.state.escrow, len(cup.state.outbox)) == ("finished", 0, entrants)


def test_a_fee_that_comes_when_it_cannot_be_taken_is_turned_back():
    cup = Director(1, entry_fee=7, invited=("p1", "p2", "p3"), max_entrants=2)
    assert [cup.refusal(player, c.Join()) for player in ("p1", "p4", "p2", "p3")] == [
        "already_joined",
        "not_invited",
        None,
        "tournament_full",
    ]
    assert cup.start().refusal("p3", c.Join()) == "tournament_closed"
    assert (cup.state.escrow, [one.amount for one in cup.events(e.JoinRejected)]) == (14, [7] * 4)


def test_withdrawing_refunds_the_fee_only_before_the_start():
    cup = Director(4, entry_fee=10).send("p4", c.Withdraw()).start().send("p3", c.Withdraw())
    assert (refunds(cup), cup.state.escrow) == ([("p4", 10)], 30)
    assert [cup.refusal(player, c.Withdraw()) for player in ("p3", "p4")] == ["not_joined"] * 2


@pytest.mark.parametrize("format", ["knockout", "swiss"])
def test_one_who_withdraws_is_paired_no_more_and_the_last_one_left_wins(format):
    cup = Director(8, format=format).start().decide_round()
    stays = cup.order[0].player
    for one in cup.order[1:]:
        cup.refusal(one.player, c.Withdraw())
    cup.decide_round()
    assert (cup.state.status, cup.order[0].player) == ("finished", stays)
    assert not any(later.pairings for later in cup.state.rounds[2:])


def test_cancelling_refunds_everyone_even_those_who_are_out():
    cup = Director(4, entry_fee=10).start().decide_round()
    assert [cup.refusal(by, c.Cancel()) for by in ("p1", HOST, HOST)] == [
        "not_host",
        None,
        "tournament_closed",
    ]
    assert (refunds(cup), cup.state.escrow) == ([(f"p{n}", 10) for n in range(1, 5)], 0)


def test_a_host_who_plays_cannot_cancel_away_a_loss():
    cup = Director(1).send(HOST, c.Join()).start()
    assert [cup.refusal(by, c.Cancel()) for by in (HOST, OPERATOR)] == ["not_operator", None]


def test_only_the_host_starts_it_and_not_alone():
    cup = Director(1)
    assert [cup.refusal(by, c.Start()) for by in ("p1", HOST)] == ["not_host", "not_enough_players"]


@pytest.mark.parametrize(
    ("entrants", "starts_at", "after_ms", "outcome"),
    [
        (2, START + 5000, 5000, ("running", None)),
        (1, START + 5000, 5000, ("cancelled", "too_few")),
        (2, None, 14 * DAY_MS, ("cancelled", "never_started")),
    ],
)
def test_none_holds_its_fees_for_ever(entrants, starts_at, after_ms, outcome):
    cup = Director(entrants, starts_at=starts_at)
    [due] = tournament.due(cup.state)
    cup.now = due.at - 1
    assert (due.at, cup.refusal(SERVICE, due.command)) == (START + after_ms, "nothing_due")
    cup.now = due.at
    assert (cup.send(SERVICE, due.command).state.status, cup.state.cancellation) == outcome


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ({"prizes": (60, 30)}, "add up to 100"),
        ({"prizes": (30, 70)}, "largest first"),
        ({"rounds": 3}, "follow from"),
        ({"starts_at": START}, "in the future"),
        ({"starts_at": START + 91 * DAY_MS}, "90 days"),
        ({"invited": ("p1", "p1")}, "needs 2 entrants"),
        ({"game": "vidrasso", "seats": 3}, "seats"),
        ({"options": {"colour": 1}}, "colour"),
    ],
)
def test_terms_that_cannot_work_are_refused_at_once(terms, words):
    with pytest.raises(Refusal, match=words):
        Director(**terms)
