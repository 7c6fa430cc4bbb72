"""The manifests, and the way onto them that docs/many-machines.md describes."""

import re
import subprocess
import sys
from contextlib import ExitStack
from copy import deepcopy
from pathlib import Path

import pytest
from kubernetes_validate.utils import ValidationError, latest_version, major_minor, validate
from websockets.exceptions import ConnectionClosed

from tests.client import Client, RetryingClient
from tests.deploy.deployment import ROOT
from tests.deploy.manifests import Namespace, all_of, manifests, selected_by, template_of
from tests.end_to_end.play import dealt, finish, play_one_game
from tests.processes import DEFAULT_DURABILITY, PATIENCE_S, Redis, Serve, croupier, environment, eventually

PAGE = (ROOT / "docs/many-machines.md").read_text()
OLDEST = re.search(r"Kubernetes (1\.\d+) or later", PAGE)[1]
SECRET = re.search(r"create secret generic (\S+)", PAGE)[1]


@pytest.mark.parametrize("version", [OLDEST, major_minor(latest_version())])
def test_every_manifest_fits_its_schema(version):
    assert {validate(one, version, strict=True) for one in manifests()} == {version}


@pytest.mark.parametrize("mistake", [{"livenesProbe": {}}, {"ports": [{"containerPort": "http"}]}])
def test_the_schemas_catch_a_misspelled_field_and_a_wrong_type(mistake):
    deployment = deepcopy(all_of("Deployment")["api"])
    deployment["spec"]["template"]["spec"]["containers"][0] |= mistake
    with pytest.raises(ValidationError):
        validate(deployment, OLDEST, strict=True)


@pytest.mark.parametrize("name", ["api", "worker", "nginx"])
def test_a_pod_is_unprivileged_and_has_a_spare_and_a_disruption_budget(name):
    pod = template_of(name)["spec"]
    [container] = pod["containers"]
    assert pod["securityContext"]["runAsNonRoot"]
    assert container["securityContext"]["runAsUser"] > 0
    assert {mount["name"] for mount in container["volumeMounts"]} == {one["name"] for one in pod["volumes"]}
    budget = all_of("PodDisruptionBudget")[name]["spec"]
    assert selected_by(budget["selector"]) == {name}
    assert all_of("Deployment")[name]["spec"]["replicas"] > budget["maxUnavailable"] > 0


def test_each_service_leads_to_its_own_pods_and_none_leaves_the_cluster():
    for name, service in all_of("Service").items():
        assert selected_by({"matchLabels": service["spec"]["selector"]}) == {name.removesuffix("-fallback")}
        assert service["spec"].get("type", "ClusterIP") == "ClusterIP"


def test_only_nginx_may_call_a_node_and_only_monitoring_may_read_metrics():
    allowed = {
        (target, port["port"], caller)
        for policy in all_of("NetworkPolicy").values()
        for target in selected_by(policy["spec"]["podSelector"])
        for rule in policy["spec"]["ingress"]
        for port in rule["ports"]
        for source in rule["from"]
        for caller in (
            source["namespaceSelector"]["matchLabels"].values()
            if "namespaceSelector" in source
            else selected_by(source["podSelector"])
        )
    }
    assert allowed == {("api", 8000, "nginx"), ("api", 9100, "monitoring"), ("worker", 9100, "monitoring")}


def move_as_the_page_says(data, settings, folder):
    (folder / "croupier.env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    script = re.search(r"(?s)## Move the data.*?```sh\n(.*?)```", PAGE)[1]
    env = {"HOME": folder, "CROUPIER_DATA_DIR": data, "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    subprocess.run(["sh", "-ec", script], cwd=folder, env=environment(env), timeout=PATIENCE_S, check=True)


@pytest.mark.slow
def test_a_service_moves_from_serve_to_the_pods_and_outlasts_a_stopped_node_and_redis(tmp_path, bucket):
    with Serve(tmp_path / "data") as serve:
        players = [Client(serve.url).register() for _ in range(2)]
        old_table = play_one_game("videtwolle", players)
        records = players[0].export(old_table)[1]
        assert serve.stop() == 0

    with Redis(tmp_path / "redis") as redis, ExitStack() as stack:
        settings = {"CROUPIER_REDIS_URL": redis.url, **bucket.env}
        move_as_the_page_says(tmp_path / "data", settings, tmp_path)
        namespace = Namespace(tmp_path, stack, {SECRET: settings})
        *nodes, worker, proxy = pods = [namespace.add(name) for name in ("api", "api", "worker", "nginx")]
        namespace.publish([node.address for node in nodes])
        for pod in pods:
            pod.start(wait=False)
        for pod in pods:
            pod.wait_until(pod.is_ready, "its probes to pass")
        url = f"http://{proxy.address}:{proxy.ports['http']}"
        ann, bob = (RetryingClient(url, one.id, one.name, one.token) for one in players)

        assert croupier("archive", env=DEFAULT_DURABILITY | settings).returncode == 0
        assert bucket.names(old_table)
        assert ann.export(old_table)[1][: len(records)] == records

        table, lead, second = dealt(ann, bob)
        with lead.live(table) as socket:
            home = eventually(lambda: next((node for node in nodes if "socket_opened" in node.output), None))
            assert home.stop() == 0
            with pytest.raises(ConnectionClosed, match="received 1012"):
                socket.receive("accepted")
        with lead.live(table) as socket:
            finish(table, lead, second)
            socket.wait_for(status="waiting")

        redis.kill()
        [node] = set(nodes) - {home}
        assert not node.passes("startup")
        for pod in (node, worker, proxy):
            eventually(lambda pod=pod: pod.passes("liveness") and pod.passes("readiness"), "no restart")
        assert worker.stop() == 0, worker.output
