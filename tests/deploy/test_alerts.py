import re

import yaml

from tests.deploy.deployment import ROOT
from tests.end_to_end.play import dealt
from tests.processes import eventually

[GROUP] = yaml.safe_load((ROOT / "deploy/alerts.yml").read_text())["groups"]


def test_every_metric_in_an_alert_is_exported(deployment, anyone, ann, bob):
    wanted = {name for rule in GROUP["rules"] for name in re.findall(r"croupier_\w+", rule["expr"])}
    table, *_ = dealt(ann, bob, turn_ms=100)
    anyone.request("GET", "/v1/me")  # a counter with labels has no sample until it has counted
    eventually(lambda: anyone.records(table, "turn_timed_out"), "a time-out")
    pages = [deployment.metrics(node, 8000) for node in deployment["api"]]
    pages += [deployment.metrics(worker, 9100) for worker in deployment["worker"]]
    assert wanted
    assert wanted - set(re.findall(r"(?m)^\w+", "".join(pages))) == set()


def test_the_runbook_explains_each_alert_and_no_other():
    explained = re.findall(r"(?m)^\| `([A-Z][a-z]\w+)` \|", (ROOT / "docs/operating.md").read_text())
    assert explained == [rule["alert"] for rule in GROUP["rules"]]
