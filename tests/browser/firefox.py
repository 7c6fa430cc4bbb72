"""Drives an ordinary Firefox over WebDriver BiDi, since Playwright can drive only its own patched build."""

import json
import subprocess
from contextlib import contextmanager, suppress

from websockets.sync.client import connect

from tests.processes import PATIENCE_S, eventually, free_port

PREFERENCES = {
    "network.dns.disabled": True,  # or it would contact Mozilla
    "ui.prefersReducedMotion": 1,
    # No start page, and as few processes as it can do with.
    "browser.startup.page": 0,
    "browser.startup.homepage_override.mstone": "ignore",
    "browser.aboutwelcome.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "browser.preonboarding.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.ipc.processCount": 1,
    "extensions.webextensions.remote": False,
    "fission.autostart": False,
    "network.process.enabled": False,
    # No background services.
    "app.normandy.enabled": False,
    "browser.ml.enable": False,
    "browser.region.update.enabled": False,
    "browser.translations.enable": False,
    "browser.urlbar.quicksuggest.enabled": False,
    "extensions.enabledScopes": 1,
    "places.history.enabled": False,
    "toolkit.telemetry.unified": False,
}


@contextmanager
def firefox(program, profile):
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    port = free_port()
    command = [
        program,
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port",
        str(port),
    ]

    def connected():
        with suppress(OSError):
            return connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None)

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            with eventually(connected) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


class Tab:
    """A Firefox tab. `complaints` holds the errors that its pages have logged."""

    def __init__(self, socket):
        self.complaints = []
        self._socket = socket
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._id = self._call("browsingContext.getTree")["contexts"][0]["context"]

    def resize(self, screen):
        self._call("browsingContext.setViewport", context=self._id, viewport=screen)

    def go(self, url):
        self._call("browsingContext.navigate", context=self._id, url=url, wait="complete")

    def evaluate(self, expression):
        script = f"JSON.stringify(({expression}) ?? null)"
        reply = self._call(
            "script.evaluate", expression=script, target={"context": self._id}, awaitPromise=False
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def text(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.textContent") or ""

    def click(self, selector):
        """Clicks the element with the pointer. Does nothing if it is missing, or if buttons are resting."""
        self._perform(
            "key", {"type": "keyDown", "value": "\ue004"}, {"type": "keyUp", "value": "\ue004"}
        )  # Tab
        found = f"document.querySelector({json.dumps(f'body:not(.resting) :is({selector})')})"
        if not (box := self.evaluate(f"scrollTo(0, 0), {found}?.getBoundingClientRect()")):
            return
        move = {"type": "pointerMove", "x": round(box["x"]) + 8, "y": round(box["y"]) + 20}
        self._perform(
            "pointer", move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}
        )

    def _perform(self, device, *actions):
        self._call(
            "input.performActions",
            context=self._id,
            actions=[{"type": device, "id": device, "actions": actions}],
        )

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(PATIENCE_S)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.complaints.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]
