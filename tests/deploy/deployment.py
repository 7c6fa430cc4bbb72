"""A Compose file's services as plain processes: the same commands, settings and health checks.

Each container gets a loopback address of its own. Only addresses, ports and paths are substituted.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from graphlib import TopologicalSorter
from itertools import count
from pathlib import Path

import httpx

from tests.client import STUDIO, WITH_OPERATOR
from tests.deploy import nginx, programs
from tests.deploy.name_server import docker_names, name_server
from tests.processes import CROUPIER, DEFAULT_DURABILITY, PATIENCE_S, Process, environment, free_port

ROOT = Path(__file__).parents[2]
SINGLE, CLUSTER = ROOT / "docker-compose.yml", ROOT / "deploy/compose.cluster.yml"
ORIGINS_DOTENV = f"CROUPIER_ALLOWED_ORIGINS=https://{'long.' * 40}test, {STUDIO},{STUDIO}\n"


def compose(*arguments, dotenv=None):
    """The project that `docker compose ARGUMENTS` finds in a clone with this `.env`, not the developer's."""
    with tempfile.TemporaryDirectory() as clone:
        shutil.copy(SINGLE, clone)
        shutil.copytree(ROOT / "deploy", Path(clone, "deploy"))
        if dotenv:
            Path(clone, ".env").write_text(dotenv)
        command = [programs.folder() / "docker-compose", *arguments, "config", "--format", "json"]
        config = subprocess.check_output(command, cwd=clone, env={}, text=True)
    return json.loads(config.replace(clone, str(ROOT)))


@cache
def project_of(file):
    return compose("-f", file.relative_to(ROOT), dotenv=ORIGINS_DOTENV)


def services_of(file):
    return project_of(file)["services"]


class Container(Process):
    def __init__(self, command, env, folder, address, health_check):
        super().__init__(command, env, folder)
        self.address, self._health_check = address, health_check

    def run(self, *command, **arguments):
        """Like `docker compose exec`."""
        return subprocess.run(
            command,
            env=environment(self.env),
            cwd=self.cwd,
            capture_output=True,
            timeout=PATIENCE_S,
            check=False,
            **arguments,
        )

    def is_ready(self):
        healthy = self.run(*self._health_check).returncode == 0
        if not healthy:
            time.sleep(0.4)  # checking costs a process, and would slow the start that it waits for
        return healthy


class Deployment:
    def __init__(self, file, folder, stack):
        self._services, self._folder, self._stack = services_of(file), folder, stack
        self._addresses = (f"127.0.1.{number}" for number in count(1))
        self._hosts = {}
        self.archive = folder / "archive"
        """Stands for the volume of that name."""
        self.ports = {port: free_port() for port in (6379, 8000, 8080, 8081, 9100)}
        self.containers = {name: [] for name in self._services}
        self._project = project_of(file)["name"]
        self._names = {}
        self._name_server_port = stack.enter_context(name_server(self._names))

    def __getitem__(self, name):
        return self.containers[name]

    @property
    def url(self):
        return f"http://{self['nginx'][0].address}:{self.ports[8080]}"

    @property
    def redis_url(self):
        return self["api"][0].env["CROUPIER_REDIS_URL"]

    def up(self):
        needs = {name: service.get("depends_on", {}) for name, service in self._services.items()}
        order = TopologicalSorter(needs)
        order.prepare()
        while names := order.get_ready():
            for name in names:
                while len(self[name]) < self._services[name].get("scale", 1):
                    self.add(name)
            started = [
                (name, one.start(wait=False)) for name in names for one in self[name] if not one.running
            ]
            for name, container in started:
                if "healthcheck" in self._services[name]:
                    container.wait_until(container.is_ready, f"{name} to be healthy")
                else:
                    assert container.wait() == 0, container.output
            order.done(*names)

    def add(self, name):
        """One more container of a service, not yet started."""
        service = self._services[name]
        fixed = (service["networks"]["default"] or {}).get("ipv4_address")
        address = self._hosts[name] = self._local(fixed) if fixed else next(self._addresses)
        folder = self._folder / address
        folder.mkdir()
        env = {key: self._local(value) for key, value in service.get("environment", {}).items() if value}
        for volume in service.get("volumes", ()):
            if volume["source"] == "archive":
                mounted = f"file://{volume['target']}"
                env["CROUPIER_ARCHIVE_URL"] = env["CROUPIER_ARCHIVE_URL"].replace(
                    mounted, self.archive.as_uri()
                )
        assert env.get("CROUPIER_ARCHIVE_URL") in (None, self.archive.as_uri()), "it isn't on the volume"
        env |= DEFAULT_DURABILITY | {"PATH": f"{programs.folder()}:{os.environ['PATH']}", "no_proxy": "*"}
        if service.get("image", "").startswith("redis:"):
            env["LC_ALL"] = "C"  # Redis won't start under a locale that this machine lacks
        if "CROUPIER_TRUSTED_PROXIES" in env:
            env |= WITH_OPERATOR | {"CROUPIER_TRUSTED_PROXIES": "127.0.0.1/32"}
        command = self._command(service, address, folder)
        container = Container(command, env, folder, address, self._health_check(service, address))
        self._stack.push(container)
        self[name].append(container)
        if name == "api":
            self._names |= docker_names(self._project, [node.address for node in self["api"]])
        return container

    def metrics(self, container):
        url = f"http://{container.address}:{self.ports[9100]}/metrics"
        return httpx.get(url, trust_env=False).raise_for_status().text

    def _command(self, service, address, folder):
        words = [self._local(word, address) for word in service["command"] or ()]
        match service.get("image", "croupier").partition(":")[0], words:
            case "croupier", _:
                return [*CROUPIER, *words]
            case "redis", ["redis-server", *_]:
                return [*words, "--bind", address, "--bind-source-addr", address, "--port", self.ports[6379]]
            case "nginx", _:
                files = {path: self._local(text, address) for path, text in nginx.mounted_by(service).items()}
                return nginx.command(words, files, folder, self._name_server_port)
        return words

    def _health_check(self, service, address):
        match [self._local(word, address) for word in service.get("healthcheck", {}).get("test", ())]:
            case ["CMD-SHELL", line]:
                return ["sh", "-c", line.replace("redis-cli", f"redis-cli -h {address}")]
            case ["CMD", "python", *arguments]:
                return [sys.executable, *arguments]
            case ["CMD", "wget", *_, url]:  # which this machine may not have
                return [sys.executable, "-c", f"import urllib.request as u; u.urlopen({url!r})"]
        return None

    def _local(self, text, own_address=None):
        if own_address:
            text = re.sub(r"\b(0\.0\.0\.0|127\.0\.0\.1)\b", own_address, text)
        text = re.sub(r"(?<=redis://)[a-z]+", lambda host: self._hosts[host[0]], text)
        text = text.replace("172.28.0.", "127.0.2.")
        return re.sub(r"\b(6379|8000|8080|8081|9100)\b", lambda port: str(self.ports[int(port[0])]), text)


@contextmanager
def deployed(file, folder):
    with ExitStack() as stack:
        deployment = Deployment(file, folder, stack)
        deployment.up()
        yield deployment
