"""What an entrant is told of their tournament."""

from collections import defaultdict

from engine.messages import OPERATOR, SERVICE, Decision
from engine.tournament import commands as c
from events.log.record import GENESIS
from services.features.notices import letters
from services.features.notices.tournament_news import OUTBOX
from services.platform.commit.tournaments import TOURNAMENTS
from tests.engine.tournament.director import HOST, Director


def told(cup):
    """Each player's notices, as kinds and texts."""
    found = defaultdict(list)
    for commit in cup.commits:
        decision = Decision(commit.events, commit.after)
        records = TOURNAMENTS.seal(commit.before, GENESIS, decision)
        for entry in OUTBOX.on_commit(commit.before, decision, records).added:
            letter = letters.decode(entry.member)
            assert letter.news.tournament == "cup"
            found[letter.player].append((letter.news.kind, letter.news.text))
    return found


def test_a_knockout_tells_each_match_and_then_the_place_and_the_prize():
    cup = Director(4, name="Cup", entry_fee=1000).start().decide_all()
    first, _, third, _ = (told(cup)[one.player] for one in cup.order)
    assert first == [
        ("match_ended", "You won your match in round 1 of “Cup”."),
        (
            "prize",
            "You won your match in round 2 of “Cup”. “Cup” is over, and you came 1st of 4."
            " Your prize of 2,800 ISK went to your wallet.",
        ),
    ]
    assert third == [
        ("match_ended", "You lost your match in round 1 of “Cup”. You are out."),
        ("tournament_finished", "“Cup” is over, and you came 3rd of 4."),
    ]


def test_a_cancellation_is_told_with_its_cause_and_its_refund():
    cancelled = Director(2, name="Cup", entry_fee=50).send(HOST, c.Cancel())
    text = "“Cup” was cancelled, by its host. Your entry fee of 50 ISK was refunded."
    assert told(cancelled) == {player: [("tournament_cancelled", text)] for player in ("p1", "p2")}

    lapsed = Director(1, name="Cup")
    lapsed.now += 10**10
    text = "“Cup” was cancelled, as its host never started it."
    assert told(lapsed.send(SERVICE, c.CheckStart())) == {"p1": [("tournament_cancelled", text)]}


def test_a_withdrawal_is_no_news_but_a_disqualification_is():
    cup = Director(2, name="Cup", entry_fee=50).send("p1", c.Withdraw()).send(OPERATOR, c.Disqualify("p2"))
    text = "The operator disqualified you from “Cup”. Your entry fee of 50 ISK was refunded."
    assert told(cup) == {"p2": [("disqualified", text)]}


def test_one_who_never_moved_is_told_why_they_are_out():
    cup = Director(4, name="Cup", format="swiss", rounds=3).start().play_round(absent=["p1"])
    text = "You made no move, and so forfeited your match in round 1 of “Cup”. You are out."
    assert told(cup)["p1"] == [("match_ended", text)]
