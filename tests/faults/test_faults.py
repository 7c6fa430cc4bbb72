import pytest

from tests.faults import deployment, trial
from tests.faults.audit import audit
from tests.faults.crowd import playing


@pytest.mark.parametrize("cluster", [False, True], ids=["one Redis", "Cluster"])
@pytest.mark.long
@pytest.mark.timeout(400)
def test_nothing_acknowledged_is_lost_whatever_goes_wrong(tmp_path, bucket, cluster):
    findings = trial.run(tmp_path, bucket, seed=1, seconds=0, cluster=cluster, longest_mishap_s=0.7)
    assert findings.faults == []
    assert all(
        findings.counts[name]
        for name in ("acknowledged", "retries", "game_ended", "segments", "sent_by_the_library", "matches")
    )
    assert min(findings.counts["acknowledged_in_javascript"], findings.counts["entropy_in_javascript"]) > 0
    assert min(findings.counts["checkpoints"], findings.counts["followers_killed"]) > 2


def test_a_rolling_restart_fails_no_move_and_times_nobody_out(tmp_path, folder):
    with deployment.running(tmp_path, folder) as service:
        with playing(service, seed=1, turn_ms=5000, restless=False) as crowd:
            for api, worker in zip(service.apis, service.workers, strict=True):
                assert (api.stop(), worker.stop()) == (0, 0)
                api.start(wait=False)
                worker.start(wait=False)
                service.wait_until_ready()
                crowd.wait_for_play()
            refusals = [answer for player in crowd.players for answer in player.answers if answer.code]
        findings = audit(service, crowd)
    assert (findings.faults, refusals, findings.counts["turn_timed_out"]) == ([], [], 0)
    assert findings.counts["retries"]
