import re
import subprocess

import pytest
import yaml

from tests.deploy import programs
from tests.deploy.deployment import ROOT
from tests.end_to_end.play import dealt
from tests.processes import eventually

RULES = ROOT / "deploy/alerts.yml"
[GROUP] = yaml.safe_load(RULES.read_text())["groups"]

# Series in promtool's notation, with a sample every 15 s: `0+15x9` counts up from 0, and `1x9` stays at 1.
API, WORKER = 'up{job="croupier-api"}', 'up{job="croupier-worker"}'
WORKERS, BOTS = 'croupier_processes{role="worker"}', 'croupier_processes{role="bots"}'
CHORE_OWED, BOT_OWED = 'croupier_due_oldest_seconds{lane="chore"}', 'croupier_due_oldest_seconds{lane="bot"}'
USED, STEPS = "croupier_redis_memory_used_bytes", "croupier_clock_steps_total"
OFF, ON, GROWING = "0x200", "1x200", "0+15x200"
HEALTHY = {
    **dict.fromkeys((API, WORKER, WORKERS, BOTS, USED), ON),
    **dict.fromkeys(("croupier_redis_up", "croupier_queue_up", "croupier_redis_channels_allowed"), ON),
    **dict.fromkeys((CHORE_OWED, BOT_OWED, STEPS, "croupier_clock_offset_seconds"), OFF),
    "croupier_redis_memory_limit_bytes": "100x200",
}

# tests/faults/test_stoppages.py shows that each cause moves these metrics.
STOPPAGES = {
    "nothing": ({}, []),
    "a worker's restart": ({WORKER: "1 0 0 1x200", CHORE_OWED: "0 5 20 0x200", BOT_OWED: "0 15 0x200"}, []),
    "no API node": ({API: OFF}, ["NoApiNode"]),
    "the queue is down": ({"croupier_queue_up": OFF, CHORE_OWED: GROWING}, ["QueueDown", "DueWorkStuck"]),
    "no worker": ({WORKER: OFF, WORKERS: OFF, BOTS: OFF, CHORE_OWED: GROWING}, ["NoWorker", "DueWorkStuck"]),
    "a worker that hangs and still serves metrics": ({WORKERS: OFF}, ["NoWorker"]),
    "a dead bot child": ({BOTS: OFF}, ["NoBots"]),
    "bots that time out in turn": ({BOT_OWED: "5 20 " * 100}, ["DueWorkStuck"]),
    "a stream that keeps failing": ({CHORE_OWED: GROWING}, ["DueWorkStuck"]),
    "no channels": ({"croupier_redis_channels_allowed": OFF}, ["RedisDeniesChannels"]),
    "a step forward": ({STEPS: "0 16x200"}, ["RedisClockStepped"]),
    "a step back": (
        {STEPS: "0 16x200", "croupier_clock_offset_seconds": "0 3600x200"},
        ["RedisClockStepped", "ServiceTimeAhead"],
    ),
    "Redis is full": ({"croupier_redis_up": OFF, USED: "100x200"}, ["RedisUnreachable", "RedisNearlyFull"]),
}

# tests/services/platform/telemetry/test_journal_health.py shows that lag and lost entries move these metrics.
JOURNAL_LAG, RATINGS_LAG = "croupier_journal_lag_seconds", 'croupier_consumer_lag_seconds{consumer="ratings"}'
SET_ASIDE = 'croupier_consumer_set_aside{consumer="ratings"}'
JOURNAL_FAULTS = {
    "a busy journal": ({JOURNAL_LAG: "2x200", RATINGS_LAG: "2x200", SET_ASIDE: OFF}, []),
    "a replay of six minutes": ({RATINGS_LAG: "0+15x24 0x200"}, []),
    "outcomes that never enter": ({JOURNAL_LAG: GROWING}, ["JournalLagging"]),
    "a consumer that has stopped": ({RATINGS_LAG: GROWING}, ["ConsumerLagging"]),
    "a segment is lost": ({"croupier_archive_bad_segments": "0 0 1x200"}, ["SegmentsLost"]),
    "one entry set aside": ({SET_ASIDE: "0 0 1x200"}, ["EntriesSetAside"]),
}


def assert_fires(folder, series, alerts, *, by):
    """These alerts, and no others, have fired by then."""
    firing = f'max_over_time(ALERTS{{alertstate="firing"}}[{by}])'
    expected = [{"labels": f'{{alertname="{alert}"}}', "value": 1} for alert in alerts]
    test = {
        "interval": "15s",
        "input_series": [{"series": name, "values": values} for name, values in (HEALTHY | series).items()],
        "promql_expr_test": [
            {"expr": f"max by (alertname) ({firing})", "eval_time": by, "exp_samples": expected}
        ],
    }
    file = folder / "test.yml"
    file.write_text(
        yaml.safe_dump({"rule_files": [str(RULES)], "evaluation_interval": "15s", "tests": [test]})
    )
    run = subprocess.run(
        [programs.promtool(), "test", "rules", file], capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("cause", STOPPAGES)
def test_whatever_stops_due_work_fires_an_alert_within_two_minutes(tmp_path, cause):
    assert_fires(tmp_path, *STOPPAGES[cause], by="2m")


def test_a_dead_archiver_fires_an_alert(tmp_path):
    assert_fires(tmp_path, {"croupier_archive_lag_seconds": GROWING}, ["ArchiveLagging"], by="30m")


@pytest.mark.parametrize("cause", JOURNAL_FAULTS)
def test_a_fault_of_the_journal_fires_its_own_alert(tmp_path, cause):
    assert_fires(tmp_path, *JOURNAL_FAULTS[cause], by="12m")


def test_every_metric_in_an_alert_is_exported(deployment, anyone, ann, bob):
    wanted = {name for rule in GROUP["rules"] for name in re.findall(r"croupier_\w+", rule["expr"])}
    table, *_ = dealt(ann, bob, turn_ms=100)
    anyone.request("GET", "/v1/me")  # a counter with labels has no sample until it has counted
    eventually(lambda: anyone.records(table, "turn_timed_out"), "a time-out")
    pages = [deployment.metrics(one) for one in (*deployment["api"], *deployment["worker"])]
    assert wanted
    assert wanted - set(re.findall(r"(?m)^\w+", "".join(pages))) == set()


def test_the_runbook_explains_each_alert_and_no_other():
    explained = re.findall(r"(?m)^\| `([A-Z][a-z]\w+)` \|", (ROOT / "docs/operating.md").read_text())
    assert explained == [rule["alert"] for rule in GROUP["rules"]]
