"""A verifier written from docs/log-format.md and docs/records.md. Standard library only.

It works out every shuffle, lot, lead, deadline, stack and share of Escrow, and asserts that the log agrees.
It doesn't judge moves or score hands. It needs a log whose games are all over, with their secrets open.
"""

from collections import Counter
from copy import deepcopy

from tests.docs.deals import Deal, after
from tests.docs.pages import GAME_NAMES, as_documented, code, entries, filled

DAY_MS = 86_400_000
EMPTY_MS = 900_000
ENTRY_FEES = {"videtwolle": "build_cost", "vidrasso": "stake", "vswp": "stake"}

page = code("log-format.md")


def verify(header, records, spelling=str):
    """Counts what was checked. Cards are compared with the deck by their `spelling`."""
    previous = header.get("previous", {"seq": 0, "hash": "0" * 64})
    game = next(_settings(record)["game"] for record in records if _settings(record))
    own = entries(f"{GAME_NAMES[game]} records")
    documented = entries("Table records", "House rules records") | own
    commands = entries("Table commands", f"{GAME_NAMES[game]} moves")
    table = Table({*own, "deck_shuffled", "lot_drawn"}, spelling)
    for record in records:
        page.check(record, previous["hash"])
        assert record["seq"] == previous["seq"] + 1
        previous, data = record, as_documented(record, documented[record["type"]])
        if record["type"] == "commanded" and (sent := data.get("secret", data["args"])):
            arguments = {name: value for name, value in sent.items() if name not in ("type", "id", "turn")}
            filled(arguments, commands[data["command"]])
        table.read(record["type"], data, record["seq"], record["at"])
    assert header["head"] == {"seq": previous["seq"], "hash": previous["hash"]}
    return table.counts


def _settings(record):
    if record["type"] == "game_started":
        return record["data"]["table"]["settings"]
    return record["data"].get("settings")


class Table:
    """A method named after a type of record checks it and folds it in."""

    def __init__(self, of_the_game, spelling):
        self.of_the_game, self.spelling, self.counts = of_the_game, spelling, Counter()
        self.standing = self.started = self.deal = self.lock = self.paused_at = self.command = None
        self.timed_out = None
        self.seats, self.seeds, self.proposals, self.questions, self.waits = {}, {}, {}, {}, {}
        self.pause_request = self.paused_until = None
        self.excused, self.answered = {}, {}
        self.deserted = self.was_idle = self.lock_was_cancelled = False
        self.clocks = {}
        """`since` and `deadline` by name: a seat, "idle", "commitments", "reveal" or ("question", id)."""
        self.awaited = []
        """The seats whose commitments the next deal waits for."""
        self.owed = []
        """The records that must come next."""

    def read(self, type, data, seq, at):
        self.seq, self.at = seq, at
        if self.standing is None and type not in ("table_created", "game_started"):
            return
        self.counts[type] += 1
        was_owed = bool(self.owed) and (self.command, type) != ("settle", "clock_extended")
        if was_owed:
            wanted, fields = self.owed.pop(0)
            assert (type, {name: data.get(name) for name in fields}) == (wanted, fields)
        elif type.startswith("escrow_") and type != "escrow_funded":
            self.refund_on_closing(type, data)
        if type in self.of_the_game or (type == "escrow_funded" and not was_owed):
            self.deal.read(type, data)
        if check := getattr(self, type, None):
            check(**data)

    @property
    def settings(self):
        return self.standing["settings"]

    @property
    def fee(self):
        return self.settings["options"][ENTRY_FEES[self.settings["game"]]]

    # The table and its seats

    def table_created(self, table, version, by, settings, exhibition, limited, match, **_):
        self.standing = {
            "id": table, "version": version, "created_at": self.at, "settings": settings, "creator": by,
            "carried": {}, "outbox": {}, "last_result": None, "exhibition": exhibition, "departures": [],
            "closing": None, "unattended": 0 if limited else None, "maker": None, "barred": [], "places": [],
            "match": match, "transfers_dated": False, "extra_games": 0,
        }  # fmt: skip
        self.restart_idle()

    def commanded(self, by, command, at, aside, **_):
        assert at == self.at
        self.was_idle, self.fee_before = self.has_run_out("idle"), self.fee
        self.command, bots = command, [seat["player"] for seat in self.seats.values() if seat["bot"]]
        if not aside and by not in ("service", "operator", *bots):
            self.restart_idle()
            self.standing["unattended"] = self.standing["unattended"] and 0
        if command == "settle":
            self.owed = [*self.settlement(), ("game_settled", {})]

    def player_seated(self, seat, player, name, amount, bot, automated, **_):
        sitter = {"seat": seat, "player": player, "name": name, "stack": amount, "since_seq": self.seq}
        self.seats[seat] = filled(sitter, entries("Table values")["Seat"]) | {
            "bot": bot,
            "automated": automated,
        }
        self.deserted = self.deserted and bool(bot)
        self.restart_idle()
        assert bot or player in self.settings.get("invited", [player])
        assert player not in self.standing["barred"]
        assert amount <= self.settings.get("max_buy_in", amount)
        own = [place["seat"] for place in self.standing["places"] if place["player"] == player]
        assert not own or own[0] in self.seats

    @property
    def is_from_version_2(self):
        return self.standing["version"] >= 2

    @property
    def people(self):
        return [seat for seat in self.seats.values() if not seat["bot"]]

    @property
    def is_empty(self):
        for_anyone = self.settings["listed"] and "invited" not in self.settings
        unused = not self.started and for_anyone and not self.people
        return self.is_from_version_2 and not self.standing["exhibition"] and (self.deserted or unused)

    def restart_idle(self):
        away_ms = max(self.at, *self.excused.values(), 0) - self.at
        self.start(
            "idle", EMPTY_MS if self.is_empty else away_ms + max(DAY_MS, self.settings["turn_ms"] or 0)
        )

    def bar(self, seat):
        if not self.seats[seat]["bot"]:
            self.player_barred(self.seats[seat]["player"])

    def player_barred(self, player):
        if self.is_from_version_2 and player not in self.standing["barred"]:
            self.standing["barred"] = [*self.standing["barred"], player][-100:]
            self.counts["barred"] += 1

    def player_invited(self, player):
        self.standing["barred"] = [one for one in self.standing["barred"] if one != player]
        if player not in self.settings.get("invited", [player]):
            self.settings["invited"].append(player)

    def stack_topped_up(self, seat, amount, **_):
        self.seats[seat]["stack"] += amount

    def preference_set(self, seat, name, choice):
        self.seats[seat]["preferences"][name] = choice

    def sat_out(self, seat):
        self.seats[seat]["sitting_out"] = True

    def sat_in(self, seat):
        able = [one for one in self.seats.values() if not one["sitting_out"] and one["stack"] >= self.fee]
        were_enough = len(able) > 1 and not all(one["bot"] for one in able)
        self.seats[seat]["sitting_out"] = False
        if self.settings.get("rematch") == "ask" and "next_deal_at" in self.waits:
            if not any(person["sitting_out"] for person in self.people):
                self.waits["next_deal_at"] = min(self.waits["next_deal_at"], self.at)
            elif not were_enough:
                self.waits["next_deal_at"] = self.at + self.settings["pause_ms"]

    def seat_held(self, seat, reason):
        held = {going["seat"]: going for going in self.standing["departures"]}
        self.standing["departures"] = list((held | {seat: {"seat": seat, "reason": reason}}).values())
        if reason == "kicked":
            self.bar(seat)
        if reason == "timed_out":
            assert self.seats[seat]["timeouts"] >= self.settings["max_timeouts"]
        if reason in ("idle", "unattended"):
            assert self.is_abandoned(reason)
            if self.is_from_version_2 and reason == "idle" and self.settings["turn_ms"]:
                assert self.timed_out == (seat, "after the table was idle")
                self.counts["idle at a time-out"] += 1
            elif self.is_from_version_2 and reason == "idle":
                assert self.seats[seat]["bot"] or self.at >= self.clocks[seat][0] + DAY_MS
            else:
                assert seat == min(name for name in self.clocks if isinstance(name, int))

    def player_left(self, seat, player, reason, amount, transfer):
        if reason == "kicked" and all(one["seat"] != seat for one in self.standing["departures"]):
            self.bar(seat)
        was_a_person = not self.seats[seat]["bot"]
        assert self.seats.pop(seat)["stack"] == amount
        self.stop_awaiting([seat])
        self.send_home(transfer, player, amount, vacated=True)
        self.standing["departures"] = [one for one in self.standing["departures"] if one["seat"] != seat]
        if self.standing["creator"] == player:
            self.standing |= {"creator": None, "maker": player if self.is_from_version_2 else None}
        if self.is_from_version_2 and was_a_person and not self.people and not self.standing["exhibition"]:
            self.deserted = True
            self.restart_idle()

    def send_home(self, transfer, player, amount, vacated):
        is_dated = self.standing["version"] >= 3 or self.standing["transfers_dated"]
        assert transfer == self.standing["id"] + (f".{self.at}" if is_dated else "") + f".{self.seq}"
        outgoing = {"player": player, "amount": amount, "vacated": vacated, "sent_at": self.at}
        self.standing["outbox"][transfer] = outgoing

    def transfers_dated(self):
        self.standing["transfers_dated"] = True

    def transfer_confirmed(self, transfer):
        del self.standing["outbox"][transfer]

    def is_abandoned(self, reason):
        return self.was_idle if reason == "idle" else self.standing["unattended"] >= 500

    def table_unlisted(self):
        was_empty, self.settings["listed"] = self.is_empty, False
        if was_empty and not self.is_empty:
            self.restart_idle()

    def close_requested(self, reason):
        assert reason in ("host", "operator") or self.is_abandoned(reason)
        self.standing["closing"] = reason

    def table_closed(self, reason):
        assert self.standing["closing"] or reason not in ("idle", "empty") or self.was_idle
        assert (
            reason != "games"
            or self.started["number"] == self.settings["games"] + self.standing["extra_games"]
        )
        assert (self.seats, self.standing["carried"], self.lock) == ({}, {}, None)
        self.counts[f"closed as {reason}"] += 1

    # The deal

    def seed_committed(self, game, commitment, secret=None):
        assert secret is None or page.sha256(secret["seed"]) == commitment
        assert game not in self.seeds
        self.seeds[game] = self.seq, commitment

    def entropy_set(self, seat, entropy, deferred):
        assert self.standing["version"] < 3
        assert deferred == bool(self.lock and seat in self.lock["players"])
        self.seats[seat] |= (
            {"next_entropy": entropy} if deferred else {"entropy": entropy, "entropy_seq": self.seq}
        )
        self.counts["deferred entropy"] += deferred

    def entropy_committed(self, seat, commitment):
        self.seats[seat]["commitment"] = commitment
        self.stop_awaiting([seat])

    def commitments_awaited(self, seats, deadline):
        assert self.standing["version"] >= 3
        assert seats == self.awaited != []
        assert deadline == (self.paused_at or self.at) + 30_000
        self.clocks["commitments"] = self.at, deadline

    def commitments_missed(self, seats):
        assert self.has_run_out("commitments")
        assert seats == self.awaited
        self.stop_awaiting(seats)

    def stop_awaiting(self, seats):
        self.awaited = [seat for seat in self.awaited if seat not in seats]
        if not self.awaited:
            self.clocks.pop("commitments", None)

    def deal_falls_due(self, players):
        able = [n for n, seat in self.seats.items() if not seat["sitting_out"] and seat["stack"] >= self.fee]
        assert players == sorted(able)
        assert self.at >= self.waits.get("next_deal_at", 0)
        assert self.command not in ("deal", "check_clocks") or not set(self.awaited) & set(players)
        self.stop_awaiting(self.awaited)
        assert not self.is_held_for_a_proposal() or self.at >= self.waits.get("hold_until", 0)
        return {seat: self.seats[seat]["commitment"] for seat in players if self.seats[seat]["commitment"]}

    def is_held_for_a_proposal(self):
        # From version 3 the hold depends on who has answered, and is checked as each proposal is adopted.
        return self.standing["version"] < 3 and self.proposals

    def deal_locked(self, players, committed, deadline, **_):
        self.lock = {"players": players, "awaited": self.deal_falls_due(players), "revealed": []}
        assert committed == list(self.lock["awaited"]) != []
        usual_ms = 10_000 if self.standing["version"] >= 3 else 3000
        assert deadline == self.start("reveal", self.settings.get("reveal_ms", usual_ms))
        for seat in committed:
            self.seats[seat]["commitment"] = ""

    def entropy_revealed(self, seat, entropy):
        assert page.sha256(entropy) == self.lock["awaited"].pop(seat)
        self.lock["revealed"].append(seat)
        self.seats[seat] |= {"entropy": entropy, "entropy_seq": self.seq}

    def game_started(self, **started):
        number, players, seed = started["number"], started["players"], started["secret"]["seed"]
        assert (started["seq"], started["at"]) == (self.seq, self.at)
        if self.standing:
            self.follows_from_the_records_before(started)
        restated = deepcopy(started["table"])
        self.seats = {seat["seat"]: seat for seat in restated.pop("seats")}
        self.key, self.counter = page.key(seed, [self.seats[seat]["entropy"] for seat in players]), 0
        if number == 1:
            assert started["lead"] == players[page.lot(len(players), self.key, 0)]
            self.counts["first lead"] += 1
        elif self.started:
            led = {place["player"]: place["led"] for place in restated["places"]}
            in_turn = after(self.started["lead"], players)
            assert started["lead"] == min(in_turn, key=lambda seat: led.get(self.seats[seat]["player"], 0))
        if restated["version"] >= 2:
            restated["places"] = self.places_after(started)
        for seat in self.seats.values():
            seat |= {"entropy": seat["next_entropy"] or seat["entropy"], "next_entropy": ""}
        questions = (restated.pop("book") or {}).get("questions", [])
        self.clocks = {("question", one["id"]): tuple(one["clock"].values()) for one in questions}
        self.clocks["idle"] = tuple(restated.pop("idle").values())
        self.standing, self.started, self.lock, self.waits = restated, started, None, {}
        self.banks, self.paid = dict.fromkeys(players, self.settings["bank_ms"]), dict.fromkeys(players, 0)
        self.deal, self.moved, self.excused = Deal(started, self.spelling), set(), {}
        self.owed = [("seed_committed", {"game": number + 1})]
        self.owed += [("escrow_funded", {"seat": seat, "amount": self.fee}) for seat in players if self.fee]

    def places_after(self, started):
        earlier = {place["player"]: place for place in started["table"]["places"]}
        latest = []
        for seat in started["players"]:
            place = earlier.pop(player := self.seats[seat]["player"], {"led": 0})
            led = started["number"] if seat == started["lead"] else place["led"]
            latest.append({"player": player, "seat": seat, "led": led})
        return [*earlier.values(), *latest][-24:]

    def follows_from_the_records_before(self, started):
        restated = dict(started["table"])
        assert self.seeds[started["number"]] == (started["seed_seq"], page.sha256(started["secret"]["seed"]))
        assert restated.pop("seats") == [self.seats[seat] for seat in sorted(self.seats)]
        assert tuple(restated.pop("idle").values()) == self.clocks["idle"]
        for question in (restated.pop("book") or {}).get("questions", []):
            assert tuple(question["clock"].values()) == self.clocks["question", question["id"]]
        assert restated == self.standing
        if self.lock:
            assert started["players"] == self.lock["players"]
            assert started["revealed"] == sorted(self.lock["revealed"])
            assert started["missed"] == list(self.lock["awaited"])
            assert self.command == ("check_clocks" if started["missed"] else "reveal_entropy")
            assert not started["missed"] or self.has_run_out("reveal")
            self.counts["missed reveal"] += len(started["missed"])
            self.counts["left during a lock"] += len(restated["departures"])
            self.counts["closed during a lock"] += bool(restated["closing"])
        else:
            assert not self.deal_falls_due(started["players"])
            assert started["revealed"] == started["missed"] == []

    def deck_shuffled(self, counter, size, secret):
        self.counter += 1
        assert (counter, size) == (self.counter, len(secret["cards"]))
        assert secret["cards"] == page.shuffle(secret["cards"], self.key, counter)

    def lot_drawn(self, counter, among, drawn):
        self.counter += 1
        assert (counter, drawn) == (self.counter, page.lot(among, self.key, counter))

    # Clocks

    def start(self, clock, length_ms):
        self.clocks[clock] = self.at, None if length_ms is None else self.at + length_ms
        return self.clocks[clock][1]

    def has_run_out(self, clock):
        deadline = self.clocks.get(clock, (0, None))[1]
        return self.paused_at is None and deadline is not None and self.at >= deadline

    def extend(self, clock, gap_from, gap_to, deadline):
        assert gap_to <= self.at
        self.clocks[clock] = page.extended(*self.clocks[clock], gap_from, gap_to)
        assert deadline == self.clocks[clock][1]

    def turn_started(self, seat, deadline):
        turn_ms = self.settings["turn_ms"]
        assert seat not in self.clocks
        away_ms = max(0, self.excused.get(seat, 0) - self.at)
        assert deadline == self.start(seat, None if turn_ms is None else away_ms + turn_ms + self.banks[seat])
        if turn_ms is None and self.is_from_version_2 and not self.seats[seat]["bot"]:
            self.restart_idle()

    def turn_taken(self, seat, bank_ms):
        assert not self.has_run_out(seat)
        self.seats[seat]["timeouts"] = 0
        self.moved.add(seat)
        self.excused.pop(seat, None)
        self.turn_cancelled(seat, bank_ms)

    def turn_cancelled(self, seat, bank_ms):
        _, deadline = self.clocks.pop(seat, (0, None))
        assert bank_ms == page.bank_left(self.banks[seat], deadline, self.at)
        self.counts["bank partly spent"] += 0 < bank_ms < self.banks[seat]
        self.banks[seat] = bank_ms

    def turn_timed_out(self, seat, deadline):
        assert self.has_run_out(seat)
        since, was_due = self.clocks.pop(seat)
        assert deadline == was_due
        self.timed_out = seat, "after the table was idle" if self.clocks["idle"][1] <= since else ""
        self.banks[seat] = 0
        self.seats[seat]["timeouts"] += 1
        if self.standing["unattended"] is not None:
            self.standing["unattended"] += 1

    def clock_extended(self, seat, **gap):
        self.extend("idle" if seat is None else seat, **gap)
        self.counts["idle clock extended"] += seat is None

    def commitment_wait_extended(self, **gap):
        self.extend("commitments", **gap)

    def reveal_extended(self, **gap):
        self.extend("reveal", **gap)

    def ruling_extended(self, question, **gap):
        self.extend(("question", question), **gap)

    def interval_began(self, until):
        assert until == self.at + self.settings["pause_ms"]
        self.waits["until"] = until

    def interval_ended(self):
        assert self.at >= self.waits.pop("until")

    @property
    def people_in_game(self):
        gone = {one["seat"] for one in self.standing["departures"] if one["reason"] != "kicked"}
        dealt_in = [seat["seat"] for seat in self.people if seat["since_seq"] < self.started["seq"]]
        return {seat for seat in dealt_in if seat in self.started["players"] and seat not in gone}

    def pause_requested(self, seat, length_ms):
        self.pause_request = {"length_ms": length_ms, "agreed": {seat}}

    def pause_accepted(self, seat):
        self.pause_request["agreed"].add(seat)

    def table_paused(self, until):
        self.paused_at, self.paused_until = self.at, until
        if until:
            assert until == self.at + self.pause_request["length_ms"]
            assert self.pause_request["agreed"] >= self.people_in_game
            self.excused = {}

    def excuse_all_but(self, resumer):
        if (rest_ms := self.paused_until - self.at) > 0:
            self.excused = dict.fromkeys(self.people_in_game - {resumer}, self.paused_until)
            for seat in self.excused.keys() & self.clocks.keys():
                since, end = self.clocks[seat]
                self.clocks[seat] = since, end and end + rest_ms
        self.restart_idle()

    def table_resumed(self, paused_ms, seat):
        assert paused_ms == self.at - self.paused_at
        self.clocks = {name: (self.at, end and end + paused_ms) for name, (_, end) in self.clocks.items()}
        self.waits = {name: moment + paused_ms for name, moment in self.waits.items()}
        self.excused = {one: end + paused_ms for one, end in self.excused.items() if end > self.paused_at}
        if self.paused_until:
            self.excuse_all_but(seat)
        self.paused_at = None
        self.owed = self.after_a_cancelled_lock()

    # Restores

    def table_restored(self, voided_game, next_deal_at, **_):
        assert self.command == "restore"
        dealt = self.started["number"] if self.started else 0
        ended = (self.standing["last_result"] or {"number": 0})["number"]
        assert voided_game == (dealt if dealt > ended else None)
        assert next_deal_at == (self.lock and (self.paused_at or self.at) + self.settings["pause_ms"])
        if self.standing["version"] >= 3:
            in_lock = [*self.lock["awaited"], *self.lock["revealed"]] if self.lock else []
            committed = [number for number, seat in self.seats.items() if seat["commitment"]]
            going = {one["seat"] for one in self.standing["departures"]}
            self.awaited = sorted({*self.awaited, *in_lock, *committed} - going)
        for seat in self.seats.values():
            seat |= {"commitment": "", "entropy": seat["next_entropy"] or seat["entropy"], "next_entropy": ""}
        if self.lock:
            self.waits["next_deal_at"], self.lock, self.lock_was_cancelled = next_deal_at, None, True
            self.counts["cancelled lock"] += 1
        if voided_game:
            self.owed = [("game_ended", {})]
            self.standing["extra_games"] += "games" in self.settings
            self.counts["voided by a restore"] += 1
        del self.seeds[dealt + 1]
        self.owed += [("seed_committed", {"game": dealt + 1})]
        if self.paused_at is None:
            self.owed += self.after_a_cancelled_lock()

    def after_a_cancelled_lock(self):
        held = self.standing["departures"] if self.lock_was_cancelled else []
        self.lock_was_cancelled = False
        return [("player_left", going) for going in sorted(held, key=lambda going: going["seat"])]

    # House rules

    def dealer_asked(self, question):
        deadline = self.start(("question", question["id"]), self.settings["turn_ms"] or 60_000)
        assert (question["id"], question["clock"]) == (self.seq, {"since": self.at, "deadline": deadline})
        self.questions[question["id"]] = question

    def dealer_ruled(self, question, answer, by_default):
        if self.command in ("check_clocks", "rule"):
            assert by_default == self.has_run_out(("question", question)) == (self.command == "check_clocks")
        if not (by_default or answer):
            self.proposals.pop(self.questions[question]["proposal"], None)
        elif not by_default and question in self.questions:
            self.answered.pop(self.questions[question]["proposal"], None)

    def start_held(self):
        self.waits["next_deal_at"] = self.at

    def rules_proposed(self, proposal, hold_until):
        if not {"next_deal_at", "hold_until"} <= self.waits.keys():
            self.waits["hold_until"] = self.at + max(
                self.settings["pause_ms"], self.settings["turn_ms"] or 60_000
            )
        assert hold_until == self.waits["hold_until"]
        self.proposals[proposal["id"]] = proposal["options"]
        self.answered[proposal["id"]] = {self.seats[proposal["seat"]]["since_seq"]}

    def proposal_accepted(self, proposal, seat):
        self.answered.get(proposal, set()).add(self.seats[seat]["since_seq"])

    def proposal_disputed(self, proposal, seat):
        self.answered.get(proposal, set()).discard(self.seats[seat]["since_seq"])

    def proposal_withdrawn(self, proposal):
        del self.proposals[proposal]

    proposal_lapsed = proposal_withdrawn

    def proposal_adopted(self, proposal, merged):
        if self.at < self.waits.get("hold_until", 0) and proposal in self.answered:
            assert self.standing["version"] >= 3
            playing = [
                seat for seat in self.people if not seat["sitting_out"] and seat["stack"] >= self.fee_before
            ]
            assert {seat["since_seq"] for seat in playing} <= self.answered[proposal]
        self.settings["options"] |= self.proposals.pop(proposal) | merged

    # Escrow. While a game is unsettled, `carried` also has what was paid into it.

    def escrow_funded(self, seat, amount):
        self.seats[seat]["stack"] -= amount
        self.paid[seat] += amount
        self.carry(self.seats[seat]["player"], amount)

    def carry(self, player, amount):
        self.standing["carried"] = dict(Counter(self.standing["carried"]) + Counter({player: amount}))

    def game_ended(self, result, own_places):
        winners, reason = ([], "voided") if self.is_voided() else self.deal.ending
        escrow = sum(self.started["table"]["carried"].values()) + sum(self.paid.values())
        players = [
            {key: self.seats[seat][key] for key in ("seat", "player", "name")}
            | {"paid": paid, "won": page.won(escrow, winners, seat)}
            for seat, paid in self.paid.items()
        ]
        is_placed = self.standing["version"] >= 3 and reason != "voided"
        assert own_places == (is_placed and bool(self.deal.places))
        assert result == (self.places_and_absentees(winners) if is_placed else {}) | {
            "table": self.standing["id"], "game": self.settings["game"], "number": self.started["number"],
            "winners": winners, "reason": reason, "escrow": escrow, "players": players,
            "started_at": self.started["at"], "ended_at": self.at, "seed_seq": self.started["seed_seq"],
            "first_seq": self.started["seq"], "last_seq": self.seq,
        }  # fmt: skip
        self.standing["last_result"] = result
        self.clocks = {name: clock for name, clock in self.clocks.items() if not isinstance(name, int)}
        self.counts[reason] += 1

    def is_voided(self):
        gone = {one["seat"]: one["reason"] for one in self.standing["departures"]}
        expelled = {seat for seat in self.paid if gone.get(seat) == "expelled"}
        staying = [seat for seat in self.paid if gone.get(seat, "kicked") == "kicked"]
        if self.command == "expel_player" and len(staying) < 2:
            return True
        if self.command in ("void", "restore") or (expelled and not self.deal.is_over):
            assert self.command in ("void", "restore") or len(staying) < 2 or self.paused_at
            return True
        return bool(expelled & {*self.deal.ending[0]})

    def places_and_absentees(self, winners):
        places = self.deal.places or {seat: 1 + bool(winners and seat not in winners) for seat in self.paid}
        gone = {one["seat"] for one in self.standing["departures"] if one["reason"] != "kicked"}
        gone |= {seat for seat in self.paid if self.seats[seat]["timeouts"] or not self.moved}
        fields = {
            "places": {str(seat): place for seat, place in places.items()},
            "scores": {str(seat): score for seat, score in self.deal.scores.items()},
            "absent": sorted((gone & self.paid.keys()) - self.moved),
        }
        return {name: value for name, value in fields.items() if value}

    def settlement(self):
        result = self.standing["last_result"]
        if result["reason"] == "voided":
            carried = sum(self.started["table"]["carried"].values())
            refunds = [(one["seat"], one["paid"]) for one in result["players"] if one["paid"]]
            records = [("escrow_refunded", {"seat": seat, "amount": paid}) for seat, paid in refunds]
            return records + [("escrow_rolled_over", {"amount": carried})] * bool(carried)
        winners = [one for one in result["players"] if one["seat"] in result["winners"]]
        records = [("escrow_paid", {"seat": one["seat"], "amount": one["won"]}) for one in winners]
        return records or [("escrow_rolled_over", {"amount": result["escrow"]})]

    def refund_on_closing(self, type, data):
        assert type == "escrow_refunded"
        assert (data["player"], data["amount"]) == min(self.standing["carried"].items())
        self.counts["refund on closing"] += 1

    def escrow_paid(self, seat, amount, **_):
        self.seats[seat]["stack"] += amount
        self.standing["carried"] = {}

    def escrow_refunded(self, seat, player, amount, transfer):
        self.carry(player, -amount)
        if seat is None:
            self.send_home(transfer, player, amount, vacated=False)
        else:
            self.seats[seat]["stack"] += amount

    def game_settled(self, number, next_deal_at):
        assert (number, next_deal_at) == (self.started["number"], self.at + self.settings["pause_ms"])
        self.waits["next_deal_at"] = next_deal_at
