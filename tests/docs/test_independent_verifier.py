"""The verifier that was written from the docs agrees with real logs, and with driven ones of every kind."""

import base64
import json
from collections import Counter
from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from msgspec import to_builtins

from engine import shuffle
from engine.messages import OPERATOR, Lane
from engine.table import commands as c
from engine.table import retired
from engine.table.hosting import registry
from engine.table.house_rules import commands as rules
from engine.testing import PLAYERS, Driver
from engine.testing.conformance.sessions import Plan, played
from engine.videtwolle import messages as videtwolle
from engine.vswp import messages as vswp
from events.log import export_format
from events.log.receipt import SigningKey
from events.log.record import Head
from tests.docs.pages import GAME_NAMES, code
from tests.docs.verifier import DAY_MS, verify
from tests.engine.rules import under_rules
from tests.services.audit.exports import Log, Stream, saved_log


def full(game, seats=2, **choices):
    """A table whose deals and lots aren't rigged."""
    table = Driver(game, seats=seats, **choices)
    for player in PLAYERS[:seats]:
        table.sit(player, 100_000, commitment=shuffle.commitment(f"{player}'s þ"))
    for player in PLAYERS[:seats]:
        table.play(player, c.RevealEntropy(f"{player}'s þ"))
    return table


def checked(table, **which):
    """Voids any running game, to open its secrets. Returns what the verifier then checks in the log."""
    if table.state.status == "playing":
        table.play(OPERATOR, c.Void()).settle()
    return verify(*Stream(table).export(**which))


def unseen(counts, *wanted):
    return [name for name in wanted if not counts[name]]


def check_down(table):
    while table.state.dealt.clocks:
        table.play(min(table.state.dealt.clocks), vswp.Check())
    return table


@pytest.mark.parametrize("name", ["videtwolle", "videtwolle-game-2", "vidrasso", "vswp"])
def test_a_real_services_logs_are_reproduced(name):
    log = Log.parsed(saved_log(name))
    counts = verify(*log)
    for type in "deck_shuffled", "turn_started", "turn_timed_out", "clock_extended", "game_ended":
        assert counts[type] == len(log.all(type)) > 0
    assert counts["first lead"] == 1


@pytest.mark.parametrize("version", [14, 15, 16, 17])
def test_logs_of_each_version_of_unicode_are_reproduced(version):
    # The standard library composes by one version only, so names beyond ASCII are just counted.
    log = Log.parsed(saved_log(f"unicode/unicode-{version}"))
    assert verify(*log, spelling=lambda card: card.isascii() and card)["deck_shuffled"] == 6


OPTIONS = {
    "videtwolle": [{}, {"build_cap": 1, "build_cost": 7}],
    "vidrasso": [{"trump_choice": choice, "target": 100} for choice in ("fixed", "trailer", "random")],
    "vswp": [{"max_hands": 2, "stake": 0}, {"max_hands": 3, "rainy": True, "ante": 5, "stake": 101}],
}


def plan(game, seed):
    random = Random(seed)
    chosen = {
        "seats": random.choice(game.seats),
        "options": random.choice(OPTIONS[game.id]),
        "turn_ms": random.choice([30_000, 30_000, 100, None]),
        "bank_ms": random.choice([0, 5000]),
        "pause_ms": random.choice([0, 5000]),
        "max_timeouts": random.choice([5, 2]),
    }
    return Plan(200, random.choice([0.05, 0.3, 0.5]), chosen | random.choice([{}, {"reveal_ms": 700}]), seed)


@pytest.mark.parametrize("game", GAME_NAMES)
def test_unruly_sessions_are_reproduced(game):
    counts, game = Counter(), registry.offered(game)

    @settings(deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.none())  # a session reports to Hypothesis, so it must run inside it
    def play(_):
        for seed in range(40):
            counts.update(checked(played(game, plan(game, seed))))

    play()
    assert not unseen(
        counts, "first lead", "deal_locked", "entropy_revealed", "missed reveal", "clock_extended",
        "turn_timed_out", "table_resumed", "escrow_paid", "voided", "table_closed",
    )  # fmt: skip


def test_videtwolles_discards_are_shuffled_into_a_new_stock():
    table = full("videtwolle", 8, build_cap=2)
    while table.state.status == "playing":
        [seat] = table.state.dealt.clocks
        table.play(seat, videtwolle.Build()).play(seat, videtwolle.Discard(table.hand(seat)[2]))
    assert checked(table)["deck_shuffled"] == 4


@pytest.mark.parametrize("rainy", [False, True])
@pytest.mark.parametrize("seats", range(2, 11))
def test_vswp_is_dealt_as_told_in_any_weather(seats, rainy):
    table = full("vswp", seats, rainy=rainy, max_hands=3, stake=101)
    check_down(check_down(check_down(table).deal()).deal()).settle()
    assert checked(table)["pit_dealt"] == 3 * seats


def test_vswps_deck_has_every_add_on():
    home_made = [{"name": "  Cafe\u0301   noir ", "rank": 3}]
    table = full("vswp", 10, jokers=True, add_ons=[*code("games/vswp.md").PRESETS, home_made])
    assert checked(check_down(table))["hands_shown"] == 1


def test_the_ring_and_cricket_are_reproduced():
    table = full("vswp", 4, cricket=True, add_ons=["one_ring"])
    for _ in range(60):
        while clocks := table.state.dealt.clocks:
            for seat, move in (0, vswp.Bowl()), (0, vswp.TakeGuard()), (1, vswp.Bowl()):
                table.attempt(seat, move)
            table.play(min(clocks), vswp.Check())
        table.deal()
    assert {bowled.guard for bowled in table.events(vswp.Bowled)} == {None, 0}
    assert any(shown.on_the_ring for shown in table.events(vswp.HandsShown))
    assert checked(table)["lot_drawn"] == 1 + len(table.events(vswp.Bowled))


def locked(game):
    table = Driver(game, seats=2, bank_ms=500)
    return table.sit("ann", commitment=shuffle.commitment("å")).sit("bob", commitment=shuffle.commitment("b"))


@pytest.mark.parametrize("game", GAME_NAMES)
@under_rules(2)
def test_a_lock_is_reproduced_through_outages_pauses_leavers_and_closing(game):
    table = locked(game).play(
        "ann", retired.SetEntropy("later"), c.RevealEntropy("å", shuffle.commitment("next"))
    )
    table.wait(100).outage(5000).play(OPERATOR, c.Pause()).wait(9000).play(OPERATOR, c.Resume())
    table.play("bob", c.Leave()).play("ann", c.Close()).outage(2001).run(Lane.CLOCK)
    table.run(Lane.CLOCK)
    counts = checked(table)
    assert counts["reveal_extended"] == 2
    assert not unseen(
        counts, "deferred entropy", "missed reveal", "left during a lock", "closed during a lock"
    )


@under_rules(2)
def test_deferred_entropy_serves_the_next_game_and_a_late_reveal_counts():
    table = locked("videtwolle").play("ann", retired.SetEntropy("later"), c.RevealEntropy("å"))
    table.wait(10_000).play("bob", c.RevealEntropy("b")).time_out().time_out().deal()
    assert table.state.dealt.players[0].entropy == "later"
    assert checked(table)["game_started"] == checked(table, game=2)["game_started"] == 2


def test_a_bank_is_spent_last_and_an_outage_counts_from_when_the_clock_started():
    table = full("vidrasso", turn_ms=1000, bank_ms=5000).wait(1500)
    [seat] = table.state.dealt.clocks
    table.outage(3000).wait(-1000).play(seat, table.legal(seat)[0]).wait(1000).time_out()
    assert not unseen(checked(table), "bank partly spent", "clock_extended", "turn_timed_out")


@pytest.mark.parametrize("seats_taken", [1, 2])
def test_the_idle_clock_is_extended_and_then_closes_the_table(seats_taken):
    table = Driver("videtwolle", seats=2, turn_ms=None, listed=False)
    for player in PLAYERS[:seats_taken]:
        table.wait(700).sit(player)
    table.wait(50).play("ann", c.Bar("dan")).outage(4000).wait(DAY_MS).time_out().run_due()
    assert not unseen(checked(table.wait(DAY_MS).run_due()), "idle clock extended", "closed as idle")


def test_invitations_kicks_rematches_and_the_last_game_are_reproduced():
    settings = {"invited": ("ann", "bob"), "games": 3, "max_buy_in": 1000, "rematch": "ask"}
    table = (
        Driver("videtwolle", seats=3, **settings)
        .sit("ann")
        .sit("bob")
        .play("ann", c.Invite("cat"))
        .sit("cat")
    )
    table.play("ann", c.Kick(2), c.Bar("dan"))
    while table.state.status != "closed":
        table.time_out() if table.state.status == "playing" else table.run(Lane.CHORE)
        for seat in table.state.seats.values():
            if seat.sitting_out:
                table.wait(10).play(seat.player, c.SitIn())
    assert not unseen(
        checked(table), "player_invited", "player_barred", "barred", "sat_in", "closed as games"
    )


def test_a_game_that_everyone_has_left_to_its_clocks_ends_as_told():
    table = full("vidrasso", turn_ms=DAY_MS, max_timeouts=1000)
    while table.state.status == "playing":
        table.time_out()
    assert not unseen(checked(table.run_due()), "idle at a time-out", "closed as idle")


def test_a_deserted_table_closes_as_told():
    table = Driver("videtwolle").sit("ann").wait(5).play("ann", c.AddBot(), c.Leave()).time_out()
    assert not unseen(checked(table), "closed as empty")


@pytest.mark.usefixtures("under_limits")
def test_a_table_that_is_left_to_time_out_closes_as_told():
    table = full("videtwolle", turn_ms=100, pause_ms=0, max_timeouts=10**6).play(OPERATOR, c.Unlist())
    while table.state.status != "closed":
        table.wait(100).run_due()
    assert not unseen(checked(table), "closed as unattended", "table_unlisted")


def test_the_dealers_clock_and_proposals_are_reproduced():
    table = Driver("vswp", seats=3).sit("ann").sit("bob").play("ann", rules.NameDealer("Dealer"))
    table.play("ann", rules.ProposeRules({"jokers": True})).wait(10).play(
        "bob", rules.ProposeRules({"ante": 2})
    )
    table.play("ann", rules.Dispute(table.state.book.proposals[1].id)).sit("cat").outage(3000).run(Lane.CLOCK)
    table.play(OPERATOR, c.Pause()).wait(400).play(OPERATOR, c.Resume()).run(Lane.CLOCK)
    assert not unseen(
        checked(table.deal()), "start_held", "ruling_extended", "dealer_ruled", "proposal_adopted"
    )


def test_a_rollover_is_carried_through_a_void_and_refunded_on_closing():
    tables = (full("videtwolle", seed=seed).time_out().time_out() for seed in range(500))
    table = next(table for table in tables if not table.state.last_result.winners)
    table.deal().play(OPERATOR, c.Void()).settle()
    counts = checked(table.play("bob", c.Leave()).play("ann", c.Close()))
    assert (counts["escrow_rolled_over"], counts["refund on closing"]) == (2, 2)


@pytest.mark.parametrize(
    ("name", "type", "edit"),
    [
        ("videtwolle", "hand_dealt", lambda record: record["secret"]["data"]["cards"].reverse()),
        ("videtwolle", "game_started", lambda record: record["data"].update(lead=record["data"]["lead"] ^ 1)),
        ("videtwolle", "turn_taken", lambda record: record["data"].update(bank_ms=299)),
        ("videtwolle", "escrow_paid", lambda record: record["data"].update(amount=1)),
        ("vidrasso", "deck_shuffled", lambda record: record["secret"]["data"]["cards"].reverse()),
        ("vidrasso", "strawmen_dealt", lambda record: record["data"]["face_up"].reverse()),
        ("vidrasso", "clock_extended", lambda record: record["data"].update(gap_to=record["at"] - 999)),
        ("vswp", "pit_dealt", lambda record: record["secret"]["data"]["cards"].reverse()),
        ("vswp", "game_ended", lambda record: record["data"]["result"].update(escrow=1)),
        ("vswp", "checked", lambda record: record["data"].update(undocumented=1)),
    ],
)
def test_the_verifier_notices_a_rechained_edit(name, type, edit):
    log = Log.parsed(saved_log(name))
    edit(log.first(type))
    with pytest.raises(AssertionError):
        verify(*log.rechained())


def test_a_headers_receipt_is_as_told():
    def decoded(part):
        return base64.urlsafe_b64decode(part + "==")

    page, key, head = code("log-format.md"), SigningKey("ab" * 32), Head(7, "cd" * 32)
    header = json.loads(export_format.header_line("t1", head, receipt=key.sign("t1", head)))
    protected, claims, signature = header["receipt"].split(".")
    jwk = to_builtins(key.public)
    thumbprint = page.sha256(page.canonical({name: jwk[name] for name in ("crv", "kty", "x")}))
    assert {"alg": "EdDSA", "kid": jwk["kid"]}.items() <= json.loads(decoded(protected)).items()
    assert decoded(jwk["kid"]).hex() == thumbprint
    assert json.loads(decoded(claims)) == {"table": header["table"], **header["head"]}
    public = Ed25519PublicKey.from_public_bytes(decoded(jwk["x"]))  # the standard library has no Ed25519
    public.verify(decoded(signature), f"{protected}.{claims}".encode())
