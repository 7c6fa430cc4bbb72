"""What kustomize makes of deploy/, and its pods as plain processes with the same commands and probes.

Each pod gets a loopback address of its own. Only addresses, ports and paths are substituted.
"""

import os
import re
import socket
import subprocess
from contextlib import suppress
from functools import cache
from itertools import count

import httpx
import yaml

from tests.deploy import nginx, programs
from tests.deploy.deployment import ROOT
from tests.deploy.name_server import kubernetes_names, name_server
from tests.processes import CROUPIER, DEFAULT_DURABILITY, Process, free_port


@cache
def manifests():
    built = subprocess.check_output(
        [programs.folder(programs.KUSTOMIZE) / "kustomize", "build", ROOT / "deploy"]
    )
    return list(yaml.safe_load_all(built))


def all_of(kind):
    return {one["metadata"]["name"]: one for one in manifests() if one["kind"] == kind}


def template_of(deployment):
    return all_of("Deployment")[deployment]["spec"]["template"]


def selected_by(selector):
    """The names of the Deployments whose pods match a label selector."""
    allowed = {key: [value] for key, value in selector.get("matchLabels", {}).items()}
    for expression in selector.get("matchExpressions", ()):
        assert expression["operator"] == "In"
        allowed[expression["key"]] = expression["values"]
    return {
        name
        for name in all_of("Deployment")
        if all(template_of(name)["metadata"]["labels"].get(key) in values for key, values in allowed.items())
    }


class Pod(Process):
    def __init__(self, command, env, folder, address, container, ports):
        super().__init__(command, env, folder)
        self.address, self._container = address, container
        self.ports = {port["name"]: ports[port["containerPort"]] for port in container["ports"]}

    def passes(self, kind):
        """Runs a probe once, as the kubelet would. A probe that the pod doesn't have passes."""
        with suppress(OSError, httpx.TransportError):
            match probe := self._container.get(f"{kind}Probe"):
                case {"httpGet": {"path": path, "port": port}}:
                    url = f"http://{self.address}:{self.ports[port]}{path}"
                    timeout_s = probe.get("timeoutSeconds", 1)
                    return httpx.get(url, timeout=timeout_s, trust_env=False, verify=False).is_success
                case {"tcpSocket": {"port": port}}:
                    socket.create_connection((self.address, self.ports[port]), 1).close()
                case _:
                    assert probe is None
            return True
        return False

    def is_ready(self):
        return self.passes("startup") and self.passes("readiness")


class Namespace:
    def __init__(self, folder, stack, secrets=None):
        self._folder, self._stack, self._secrets = folder, stack, secrets
        self._addresses = (f"127.0.3.{number}" for number in count(1))
        self.ports = {port: free_port() for port in (8000, 8080, 9100)}
        self._names = {}
        self._name_server_port = stack.enter_context(name_server(self._names))

    def add(self, deployment):
        """One more pod of a Deployment, not yet started."""
        spec, address = template_of(deployment)["spec"], next(self._addresses)
        [container] = spec["containers"]
        folder = self._folder / address
        folder.mkdir()
        if container["image"].startswith("nginx:"):
            files = {path: self._local(text, address) for path, text in _mounted_files(spec).items()}
            command = nginx.command(container["command"], files, folder, self._name_server_port)
            env = {"PATH": f"{programs.folder()}:{os.environ['PATH']}"} | self._environment(container)
        else:
            command = [*CROUPIER, *(self._local(word, address) for word in container["args"])]
            env = DEFAULT_DURABILITY | self._environment(container)
        return self._stack.push(Pod(command, env, folder, address, container, self.ports))

    def publish(self, addresses):
        """Puts these addresses in DNS, as the ready pods of the headless Service."""
        [(name, spec)] = [
            (name, one["spec"])
            for name, one in all_of("Service").items()
            if one["spec"].get("clusterIP") == "None"
        ]
        [port] = spec["ports"]
        self._names |= kubernetes_names(name, port["name"], self.ports[port["port"]], addresses)

    def _environment(self, container):
        env = {}
        for source in container.get("envFrom", ()):
            env |= self._secrets[source["secretRef"]["name"]]
        for variable in container["env"]:
            match variable:
                case {"valueFrom": {"secretKeyRef": {"name": secret, "key": key, "optional": True}}}:
                    env[variable["name"]] = (self._secrets or {}).get(secret, {}).get(key, "")
                case {"valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}:
                    env[variable["name"]] = self._secrets[secret][key]
                case _:
                    env[variable["name"]] = variable["value"].replace("10.0.0.0/8", "127.0.0.1/32")
        return env

    def _local(self, text, address):
        text = text.replace("0.0.0.0", address)
        return re.sub(r"\b(8000|8080|9100)\b", lambda port: str(self.ports[int(port[0])]), text)


def _mounted_files(spec):
    maps = {one["name"]: one["configMap"]["name"] for one in spec["volumes"] if "configMap" in one}
    return {
        f"{mount['mountPath']}/{name}": text
        for mount in spec["containers"][0]["volumeMounts"]
        if mount["name"] in maps
        for name, text in all_of("ConfigMap")[maps[mount["name"]]]["data"].items()
    }
