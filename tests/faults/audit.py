"""Holds what the players were told against what the logs say."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from io import BytesIO

from events.log.export_reader import read_log
from services.audit.verify import verify
from tests.faults.javascript_player import JavaScriptPlayer
from tests.faults.library_player import LibraryPlayer
from tests.processes import croupier

_COUNTED = ("game_ended", "player_seated", "player_left", "turn_timed_out", "clock_extended")


@dataclass
class Findings:
    counts: Counter = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    settled: list[str] = field(default_factory=list)
    """The hash of each `game_settled` record."""

    def __str__(self):
        counts = (f"{number:8}  {name.replace('_', ' ')}" for name, number in sorted(self.counts.items()))
        return "\n".join([*counts, *self.faults, f"{len(self.faults)} faults"])


def audit(site, crowd, other_tables=()):
    found = Findings()
    _check_archiving(found, site, crowd)
    for table in (*crowd.tables, *other_tables):
        _check_log(found, crowd.anyone, table)
    for player in crowd.players:
        _check_player(found, player)
    _check_books(found, site)
    found.faults += [f"a process logged {line}" for line in site.errors]
    found.counts["replies_dropped"] = sum(proxy.lost for proxy in site.proxies)
    return found


def exported(anyone, table):
    header, records = read_log(BytesIO(anyone.call("GET", f"/v1/tables/{table}/export").content))
    return header, list(records)


def _check_archiving(found, site, crowd):
    found.counts["segments"] = len(site.archive.names())
    before = [crowd.anyone.export(table) for table in crowd.tables]
    drained = croupier("archive", "--redis-url", site.store.url, env=site.archive.env)
    if drained.returncode:
        found.faults.append(f"the rest can't be archived: {drained.stderr}")
    if [crowd.anyone.export(table) for table in crowd.tables] != before:
        found.faults.append("an export changed when the rest was archived")


def _check_log(found, anyone, table):
    header, records = exported(anyone, table)
    verdict = verify(header, records)
    if not verdict.ok:
        found.faults.append(f"table {table} fails to verify at record {verdict.seq}: {verdict.reason}")
    found.settled += [record.hash for record in records if record.type == "game_settled"]
    found.counts.update(records=len(records), records_judged=verdict.judged_through)
    found.counts.update(record.type for record in records if record.type in _COUNTED)


def _check_player(found, player):
    def fault(text):
        found.faults.append(f"{player.name} at table {player.table}: {text}")

    if player.failure:
        fault(f"stopped by {player.failure!r}")
    records = player.client.records(player.table)
    in_javascript = isinstance(player, JavaScriptPlayer)
    has_library = in_javascript or isinstance(player, LibraryPlayer)
    first = player.seen[0][0] if has_library and player.seen else 1  # a library starts from now
    due = [(record["seq"], record["hash"]) for record in records[first - 1 :]]
    if in_javascript and player.met_archive_outage:
        due = sorted(set(due) & set(player.seen))
    if player.seen != due:
        fault(f"the {len(player.seen)} records pushed are not the log's {len(records)}")
    commits = _commits_by_id(records, player.client.id)
    for answer in player.answers:
        logged = commits.pop(answer.command["id"], [])
        if in_javascript and answer.code is None:
            found.counts["acknowledged_in_javascript"] += 1
            if len(logged) != 1 or logged[0][0] > answer.seq:
                fault(f"{answer} was acknowledged, and the log has {logged}")
        elif answer.code is None and logged != [(answer.seq, answer.hash)]:
            fault(f"{answer} was acknowledged, and the log has {logged}")
        # Any other command may yet be applied by a node that was frozen with an earlier try in hand.
        if answer.code and len(logged) > (0 if "turn" in answer.command else 1):
            fault(f"{answer} was refused, and the log has {logged}")
        found.counts[f"refused_{answer.code}" if answer.code else "acknowledged"] += 1
    if isinstance(player, LibraryPlayer):  # a JavaScriptPlayer checks its own receipts
        settled = [record for record in records[first - 1 :] if record["type"] == "game_settled"]
        if len(player.receipts) != len(settled):
            fault(f"it has {len(player.receipts)} receipts for {len(settled)} games")
    if has_library:  # it sends commitments and reveals by itself
        own = [commits.pop(id) for id in list(commits) if not id.startswith("command-")]
        if any(len(logged) > 1 for logged in own):
            fault(f"a commitment or a reveal was doubled: {own}")
        found.counts["entropy_in_javascript" if in_javascript else "sent_by_the_library"] += len(own)
    if commits:
        fault(f"the log has commands that were never answered: {dict(commits)}")
    found.counts["retries"] += player.retries


def _commits_by_id(records, player_id):
    """For each of the player's command ids, the last record of each commit that it caused."""
    commits, opening = defaultdict(list), None
    for record, following in zip(records, [*records[1:], None], strict=True):
        if record["type"] == "commanded":
            opening = record
        if (
            opening
            and opening["data"]["by"] == player_id
            and (not following or following["type"] == "commanded")
        ):
            commits[opening["secret"]["data"]["id"]].append((record["seq"], record["hash"]))
    return commits


def _check_books(found, site):
    ledger = croupier("ledger", "--json", "--redis-url", site.store.url, env=site.archive.env)
    if ledger.returncode:
        found.faults.append(f"the ledger doesn't balance: {ledger.stdout}{ledger.stderr}")
    elif (books := json.loads(ledger.stdout))["stacks"]:
        found.faults.append(f"everyone has left, yet ISK is still in stacks: {books}")
