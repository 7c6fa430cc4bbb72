"""A real Caddy that runs the real Caddyfile, and stays on loopback."""

import ssl
from contextlib import suppress

import httpx
from websockets.asyncio.client import connect

from tests.deploy import programs
from tests.processes import LOOPBACK, PATIENCE_S, Process, free_port

DOMAIN = "cards.test"
"""The tests' Chromium takes this name for loopback."""


class Caddy(Process):
    """Runs a Caddyfile's text, with options added for its ports and a local certificate authority."""

    def __init__(self, caddyfile, folder, env=None):
        self.port, self.http_port = free_port(), free_port()
        self.url = f"https://{DOMAIN}:{self.port}"
        self._root = folder / "caddy/pki/authorities/local/root.crt"
        options = [
            *("local_certs", "skip_install_trust", f"default_bind {LOOPBACK}"),
            *(f"https_port {self.port}", f"http_port {self.http_port}"),
        ]
        before, found, after = caddyfile.partition("\tadmin off\n")
        assert found, "the Caddyfile must turn the admin API off"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "Caddyfile").write_text(before + found + "".join(f"\t{one}\n" for one in options) + after)
        super().__init__(
            [programs.folder(programs.CADDY) / "caddy", "run", "--config", folder / "Caddyfile"],
            (env or {}) | dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), folder),
        )

    def is_ready(self):
        with suppress(OSError, httpx.TransportError):
            return self.request("GET", "/metrics").status_code == 404  # Caddy answers this by itself
        return False

    def request(self, method, path, *, source=LOOPBACK, token=None, headers=None, **arguments):
        """Sends a request from the loopback address `source`, and checks Caddy's certificate."""
        ours = {"Host": f"{DOMAIN}:{self.port}"} | ({"Authorization": f"Bearer {token}"} if token else {})
        transport = httpx.HTTPTransport(verify=self._trust(), local_address=source)
        with httpx.Client(transport=transport, trust_env=False, timeout=PATIENCE_S) as http:
            return http.request(
                method,
                f"https://{LOOPBACK}:{self.port}{path}",
                headers=ours | (headers or {}),
                extensions={"sni_hostname": DOMAIN},
                **arguments,
            )

    def socket(self, path):
        """For `async with`. The library's threaded client fails a TLS connection now and then."""
        address = f"wss://{DOMAIN}:{self.port}{path}"
        where = {"host": LOOPBACK, "port": self.port, "proxy": None}
        return connect(address, ssl=self._trust(), open_timeout=PATIENCE_S, **where)

    def _trust(self):
        return ssl.create_default_context(cafile=self._root)
