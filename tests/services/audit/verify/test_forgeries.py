"""What a dishonest service might do, with every hash worked out afresh, and what `verify` says to it."""

from hashlib import sha256

import pytest

from engine.table import commands as c
from engine.testing import seated
from engine.videtwolle.messages import Build, Discard, Ready
from engine.vswp.messages import Drink
from events.log.export_reader import Unreadable
from events.log.record import Head
from tests.services.audit.exports import Log, Stream


def fair(**choices):
    return seated("videtwolle", lots=(), **choices)


def finished(table):
    return table.play(0, Ready()).play(1, Ready())


def fault(log, *kept):
    verdict = log.rechained().verdict(*kept)
    assert not verdict.ok
    assert verdict.judged_through < verdict.seq
    return verdict.seq, verdict.reason


@pytest.fixture
def stream():
    """Game 1 has a build and a time-out, game 2 is paid, and game 3 is running."""
    table = fair(turn_ms=1000)
    lead = table.state.game.lead
    table.play(lead, Build()).play(lead, Discard(table.hand(lead)[0])).time_out().play(lead, Ready())
    return Stream(finished(table.deal()).deal())


@pytest.fixture
def log(stream):
    return stream.export()


def test_an_illegal_move(log):
    discard = log.first("commanded", command="discard")
    card = log.first("deck_shuffled")["secret"]["data"]["cards"][-1]
    discard["secret"]["data"]["card"] = card
    seat = log.first("player_seated", player=discard["data"]["by"])["data"]
    assert fault(log) == (
        discard["seq"],
        f'The rules refuse this discard by {seat["name"]} (seat {seat["seat"]}): "You don\'t hold {card}."',
    )


def test_an_early_time_out(log):
    timed_out = log.first("turn_timed_out")
    check, at = log.first("commanded", command="check_clocks"), timed_out["at"]
    check["data"]["at"] = at - 1
    for record in log.records[check["seq"] - 1 :]:
        record["at"] -= record["at"] == at
    assert fault(log) == (
        check["seq"],
        f"This time-out came 1 ms early, before seat {timed_out['data']['seat']}'s deadline.",
    )


def test_a_short_clock(log):
    started = log.first("turn_started")
    deadline = started["data"]["deadline"]
    started["data"]["deadline"] -= 500
    assert fault(log) == (
        started["seq"],
        f"Record {started['seq']}, turn_started, has {deadline - 500} for deadline,"
        f" where the rules give {deadline}.",
    )


def test_a_wrong_winner(log):
    ended = log.first("game_ended")
    [winner] = ended["data"]["result"]["winners"]
    ended["data"]["result"]["winners"] = [1 - winner]
    assert fault(log) == (
        ended["seq"],
        f"Record {ended['seq']}, game_ended, has [{1 - winner}] for result.winners,"
        f" where the rules give [{winner}].",
    )


@pytest.mark.parametrize("game", [None, 1, 2])
def test_a_wrong_payout(stream, game):
    log = stream.export(game=game)
    paid = log.all("escrow_paid")[-1]
    amount = paid["data"]["amount"]
    paid["data"]["amount"] -= 1
    assert fault(log) == (
        paid["seq"],
        f"Record {paid['seq']}, escrow_paid, has {amount - 1} for amount, where the rules give {amount}.",
    )


def test_a_wrong_payout_behind_a_sealed_move():
    table = seated("vswp", lots=())
    table.play(0, c.Leave()).play(1, Drink("whiskey")).settle()
    log = Stream(table).export()
    log.first("escrow_paid")["data"]["amount"] += 1
    assert fault(log)[0] == log.first("escrow_paid")["seq"]

    drink = log.first("commanded", command="drink")
    drink["data"]["command"] = "fold"
    assert fault(log)[0] == drink["seq"]


def test_a_wrong_payout_in_the_commit_that_starts_a_sealed_game(log):
    paid = log.all("escrow_paid")[-1]
    paid["data"]["amount"] += 1
    log.records.remove(log.all("commanded", command="deal")[-1])
    for record in log.records[paid["seq"] :]:
        record["at"] = paid["at"]
    assert fault(log)[0] == paid["seq"]


def test_a_stack_that_grows_as_a_sealed_game_starts(log):
    started = log.first("game_started", number=3)
    started["data"]["table"]["seats"][1]["stack"] += 1
    seq, reason = fault(log)
    assert seq == started["seq"]
    assert "for table.seats.1.stack, where the rules give" in reason


def test_a_rigged_deck():
    log = Stream(finished(fair(deck="WP1 WP2 WP3"))).export()
    assert fault(log) == (
        log.first("deck_shuffled")["seq"],
        "This deck isn't the one that the game's seed and entropy give.",
    )


def test_a_card_from_the_bottom_of_the_deck(log):
    drawn, bottom = log.first("card_drawn"), log.first("deck_shuffled")["secret"]["data"]["cards"][-1]
    top, drawn["secret"]["data"]["card"] = drawn["secret"]["data"]["card"], bottom
    assert fault(log) == (
        drawn["seq"],
        f'The secret of record {drawn["seq"]}, card_drawn, has "{bottom}" for card,'
        f' where the rules give "{top}".',
    )


def test_a_seed_other_than_the_one_committed_to(log):
    started, committed = log.first("game_started", number=2), log.first("seed_committed", game=2)
    started["secret"]["data"]["seed"] = "ab" * 32
    assert fault(log) == (
        started["seq"],
        "Game 2 starts from another seed than the one that was committed to.",
    )
    committed["secret"]["data"]["seed"] = "ab" * 32
    assert fault(log) == (committed["seq"], "The seed of game 2 doesn't match its commitment.")


def test_an_empty_seed_does_not_pass_for_a_sealed_one(log):
    committed = log.first("seed_committed")
    committed["secret"]["data"]["seed"], committed["data"]["commitment"] = "", sha256().hexdigest()
    assert fault(log) == (2, "The seed of game 1 doesn't match its commitment.")


@pytest.mark.parametrize("hidden", [{"seed_committed", "game_started", "deck_shuffled"}, {"seed_committed"}])
def test_a_rigged_game_with_its_secrets_left_out(hidden):
    log = Stream(finished(fair(deck="WP1 WP2 WP3"))).export()
    for record in log.records:
        if record["type"] in hidden:
            record.pop("secret", None)
    assert fault(log) == (2, "The secret of record 2 is missing, and should be open: game 1 is over.")


def test_a_seed_kept_back_at_a_closed_table():
    table = finished(fair())
    table.play(0, c.Close()).settle()
    log = Stream(table).export()
    unused = log.first("seed_committed", game=2)
    del unused["secret"]
    assert fault(log) == (
        unused["seq"],
        f"The secret of record {unused['seq']} is missing, and should be open: the table is closed.",
    )


@pytest.mark.parametrize("type", ["escrow_paid", "game_settled", "game_started"])
def test_a_running_game_passed_off_as_paid(log, type):
    log.records.append(log.first(type) | {"at": log.records[-1]["at"]})
    seq = len(log.records)
    assert fault(log) == (seq, f"Record {seq} is {type}, but game 3 hasn't ended.")


def test_a_running_game_passed_off_as_over(log):
    log.records.append(log.first("game_ended") | {"at": log.records[-1]["at"]})
    seq = log.first("seed_committed", game=3)["seq"]
    assert fault(log) == (seq, f"The secret of record {seq} is missing, and should be open: game 3 is over.")


def test_nonsense_in_a_running_game(log):
    log.records.append(log.first("escrow_funded") | {"at": log.records[-1]["at"]})
    log.records[-1]["data"] = {"seat": 7, "amount": 1}
    assert fault(log)[0] == len(log.records)


def test_a_broken_rule_comes_before_a_later_break_in_the_chain(log):
    paid = log.first("escrow_paid")
    paid["data"]["amount"] += 1
    log = log.rechained()
    log.records[paid["seq"]]["hash"] = "0" * 64
    assert log.verdict().seq == paid["seq"]


def test_a_log_cut_short_is_caught_by_its_header_or_else_by_a_receipt(log):
    head, end = Head(**log.header["head"]), log.first("game_settled")["seq"]
    short = Log(log.header, log.records[:end])
    assert short.verdict().reason == f"The log stops at record {end}, but its header promises {head.seq}."
    assert short.rechained().verdict().ok
    assert fault(short, head) == (
        head.seq,
        f"Record {head.seq}, whose hash was kept, isn't among this log's 1 to {end}.",
    )


def test_another_legal_history_is_exposed_by_any_receipt_from_where_it_parts(log):
    receipts = [Head(record["seq"], record["hash"]) for record in log.records]
    assert log.verdict(*receipts).ok
    log.first("commanded", command="build")["secret"]["data"]["id"] = "invented"
    parting = log.first("commanded", command="build")["seq"]
    assert log.rechained().verdict(*receipts[: parting - 1]).ok
    assert fault(log, receipts[parting + 3]) == (
        parting + 4,
        f"Record {parting + 4} hasn't the hash that was kept, so this is another history.",
    )


def test_one_games_log_cannot_skip_the_commitment_to_its_seed(stream):
    log = stream.export(game=3)
    log.header["game"] = 2
    assert fault(log) == (
        log.records[0]["seq"],
        "One game's log must begin with the commit that holds its seed's commitment.",
    )


def test_a_header_cannot_name_another_table_or_a_later_game(log):
    assert fault(Log(log.header | {"table": "t2"}, log.records))[0] == 1
    assert fault(Log(log.header | {"game": 4}, log.records))[0] == len(log.records) + 1


@pytest.mark.parametrize(
    ("game", "type", "field", "cause"),
    [
        (None, "table_created", "game_version", "version 99 of the rules of 'videtwolle'"),
        (None, "table_created", "version", "version 99 of the table rules"),
        (None, "table_created", "format", "format version 99"),
        (2, "game_started", "version", "version 99 of the rules of 'videtwolle'"),
    ],
)
def test_later_rules_are_no_forgery_even_with_fields_that_we_lack(stream, game, type, field, cause):
    log = stream.export(game=game)
    log.first(type)["data"] |= {field: 99, "novelty": True}
    with pytest.raises(Unreadable, match=f"{cause} (is unknown|isn't installed).*upgrade"):
        log.rechained().verdict()
