"""Judges each time-out in a table's log, by an outage that is known from outside the service."""

from dataclasses import dataclass

from engine.table.flow.clocks import LONGEST_FORGIVEN_GAP_MS
from events.redis.keys import Shard
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS


@dataclass(frozen=True)
class Outage:
    """A time for which these shards were certainly down. They may have been down for longer."""

    start: int
    end: int
    shards: frozenset[Shard]

    def ms_lost(self, table, player, since, until):
        """How much of that time the player couldn't move, for want of the table's shard or their wallet's."""
        if self.shards.isdisjoint([TABLES.stream(table).shard, WALLETS.stream(player).shard]):
            return 0
        return max(0, min(self.end, until) - max(self.start, since))


def check_time_outs(found, table, records, turn_ms, outage):
    """For a table with no time bank. Adds to `found`."""
    players, started_at, shown = {}, {}, {}
    for record in records:
        data = record["data"]
        seat = data.get("seat")
        match record["type"]:
            case "player_seated":
                players[seat] = data["player"]
            case "turn_started":
                started_at[seat], shown[seat] = record["at"], data["deadline"]
            case "clock_extended":
                shown[seat] = data["deadline"]
            case "turn_timed_out":
                who = f"seat {seat} at table {table}"
                if record["at"] < shown[seat]:
                    found.faults.append(
                        f"{who} timed out {shown[seat] - record['at']} ms before its deadline"
                    )
                lost_ms = outage.ms_lost(table, players[seat], started_at[seat], shown[seat])
                had_ms = shown[seat] - started_at[seat] - lost_ms
                if had_ms < turn_ms - LONGEST_FORGIVEN_GAP_MS:
                    found.faults.append(f"{who} could reach the service for {had_ms} ms of its {turn_ms}")
                found.counts["time_outs_across_the_outage"] += lost_ms > LONGEST_FORGIVEN_GAP_MS
