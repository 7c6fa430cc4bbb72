"""The recipe of docs/public-server.md as plain processes, with its files in a folder, on free ports."""

import re
import shlex
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from services.serve import folders
from tests.deploy.caddy import DOMAIN, Caddy
from tests.processes import CROUPIER, DEFAULT_DURABILITY, PATIENCE_S, Process, free_port

ROOT = Path(__file__).parents[2]
UNITS = ROOT / "deploy/systemd"
PAGE = (ROOT / "docs/public-server.md").read_text()
INSTALLED = "/opt/croupier/bin/croupier"
UNTRUSTED = "127.0.0.7"


def values(unit, key):
    return re.findall(rf"(?m)^{key}=(.*)$", (UNITS / unit).read_text())


class PublicServer:
    """`folder` stands for the root of the server's file system."""

    def __init__(self, folder):
        self._folder, self.port = folder, free_port()
        self.direct_url = f"http://127.0.0.1:{self.port}"
        (folder / "etc/caddy").mkdir(parents=True)
        self.follow(r"echo .* > /etc/croupier.env")
        self.follow(r"sed .* > /etc/caddy/Caddyfile")
        self.serve = self.unit("croupier.service")
        self.caddy = Caddy(self.local(self.path("/etc/caddy/Caddyfile").read_text()), folder / "caddy")

    def path(self, on_the_server):
        return self._folder / on_the_server.removeprefix("/")

    def local(self, text):
        text = re.sub(r"\b8000\b", str(self.port), text.replace("cards.example.org", DOMAIN))
        return re.sub(r"/var/lib/|/etc/", lambda found: f"{self._folder}{found[0]}", text)

    def follow(self, pattern):
        """Runs the line of the page that matches, in the clone. Returns what it prints."""
        line = self.local(re.search(rf"(?m)^{pattern}.*$", PAGE)[0])
        return subprocess.check_output(["sh", "-ec", line], cwd=ROOT, text=True, timeout=PATIENCE_S)

    def unit(self, name):
        """A unit's `ExecStart` with its settings, not yet started. It has none of the unit's confinement."""
        [(program, *arguments)] = [shlex.split(self.local(line)) for line in values(name, "ExecStart")]
        assert program == INSTALLED
        settings = shlex.split(self.local(" ".join(values(name, "Environment"))))
        for file in values(name, "EnvironmentFile"):
            settings += self.path(file.removeprefix("-")).read_text().split()
        env = dict(setting.split("=", 1) for setting in settings)
        [cache] = values(name, "CacheDirectory")
        assert f"{env['XDG_CACHE_HOME']}/{folders.cache_folder().name}" == f"/var/cache/{cache}"
        del env["XDG_CACHE_HOME"]  # so that Redis isn't installed again
        for state in " ".join(values(name, "StateDirectory")).split():
            self.path(f"/var/lib/{state}").mkdir(0o700, parents=True, exist_ok=True)
        return Process([*CROUPIER, *arguments], env | DEFAULT_DURABILITY)

    def start(self):
        """Starts `serve`, and waits for the message that systemd would wait for."""
        with folders.for_sockets() as sockets, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            self.serve.env["NOTIFY_SOCKET"] = sockets / "notify"
            systemd.bind(str(sockets / "notify"))
            systemd.settimeout(PATIENCE_S)
            self.serve.start()
            assert systemd.recv(64) == b"READY=1"

    def forward_untrusted(self):
        """Sends `serve` a request as another proxy would, from an address that the unit doesn't trust."""
        with httpx.Client(transport=httpx.HTTPTransport(local_address=UNTRUSTED), trust_env=False) as proxy:
            proxy.get(
                f"{self.direct_url}/v1/games", headers={"X-Forwarded-For": "192.0.2.7"}
            ).raise_for_status()

    @property
    def operators_link(self):
        printed = self.follow(r"echo .*/operator#token=").strip()
        return printed.replace(f"https://{DOMAIN}", self.caddy.url)

    @property
    def operators_token(self):
        return self.operators_link.partition("#token=")[2]


@contextmanager
def public_server(folder):
    server = PublicServer(folder)
    with ExitStack() as running:
        running.push(server.serve)
        running.enter_context(server.caddy)
        server.start()
        yield server
