"""examples/react, built outside the checkout and served from another port of the service's own host."""

import json
import re
import shutil
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from playwright.sync_api import expect

from tests.browser.programs import ROOT
from tests.browser.visitor import SHORT_PHONE
from tests.client import Client
from tests.js_client.installed import TSC, install, run
from tests.processes import LOOPBACK, Serve

EXAMPLE = ROOT / "examples/react"
ESBUILD = ROOT / "node_modules/.bin/esbuild"
REACT = ("react", "react-dom", "scheduler", "@types/react", "@types/react-dom", "csstype")

# An account may download its data five times at once, and then once a minute.
PASS_A_LIMIT = """async (url) => {
  const { Croupier } = await import("/node_modules/croupier-client/src/index.js");
  const croupier = new Croupier({ url, token: localStorage.getItem("token") });
  try {
    for (let count = 0; count < 10; count++) await croupier.text("/v1/me/export");
  } catch ({ status, code, retryAfterMs }) {
    return { status, code, waits: retryAfterMs > 0 };
  }
}"""
BORROW_THE_LOGIN = """async (url) => {
  const ask = (path, init) =>
    fetch(url + path, init).then((reply) => reply.json(), () => ({ code: "withheld" }));
  const feed = new WebSocket(`${url.replace("http", "ws")}/v1/me/live`);
  feed.onopen = () => feed.send('{"type": "hello"}');
  const frame = await new Promise((resolve) => (feed.onmessage = ({ data }) => resolve(JSON.parse(data))));
  return {
    cookies: document.cookie,
    socket: frame.code,
    me: (await ask("/v1/me")).code,
    renewal: (await ask("/v1/cookie/renewal", { method: "POST" })).code,
    renewalWithCookie: (await ask("/v1/cookie/renewal", { method: "POST", credentials: "include" })).code,
  };
}"""


def built(folder):
    """Type-checks the example against the packed client, and bundles it as `npm start` does."""
    project = install(folder)
    for name in "app.tsx", "index.html", "tsconfig.json":
        shutil.copy(EXAMPLE / name, project)
    for name in REACT:
        shutil.copytree(ROOT / "node_modules" / name, project / "node_modules" / name)
    run(TSC, cwd=project)
    _, *arguments = json.loads((EXAMPLE / "package.json").read_text())["scripts"]["start"].split()
    run(ESBUILD, *(word for word in arguments if not word.startswith("--serve")), cwd=project)
    return project


@contextmanager
def served(folder):
    with ThreadingHTTPServer((LOOPBACK, 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_port}"
        finally:
            server.shutdown()


def test_the_example_names_the_versions_that_are_tested():
    example, ours = (json.loads((folder / "package.json").read_text()) for folder in (EXAMPLE, ROOT))
    needed = example["dependencies"] | example["devDependencies"]
    assert (EXAMPLE / needed.pop("croupier-client").removeprefix("file:")).samefile(ROOT / "clients/js")
    assert needed.items() <= ours["devDependencies"].items()


def test_a_react_page_on_another_origin_plays_a_bot_and_cannot_use_our_login(visit, tmp_path):
    project = built(tmp_path)
    with (
        served(project) as studio,
        Serve(tmp_path / "data", env={"CROUPIER_ALLOWED_ORIGINS": studio}) as serve,
    ):
        index = project / "index.html"
        index.write_text(index.read_text().replace("http://127.0.0.1:8000", serve.url))
        ann = Client(serve.url).register("Ann")
        visitor = visit(player=ann, via=serve.url, screen=SHORT_PHONE)
        visitor.sees("Ann", within=".purse")
        assert visitor.token == ann.token
        for noise in "Failed to load resource", "blocked by CORS policy", "Download the React DevTools":
            visitor.excuse(noise)

        page = visitor.go(studio).page
        visitor.field("Your name").fill("Ann")
        visitor.click("Join")
        visitor.sees("Somebody already has that name.", within="[role=alert]")
        visitor.field("Your name").fill("Rita")
        visitor.click("Join")
        visitor.click("Play a bot")
        visitor.click("build")
        expect(page.locator(".card")).to_have_count(6)
        page.reload()
        expect(page.locator(".card")).to_have_count(6)
        visitor.check_access()
        visitor.click("discard")
        expect(page.locator(".card")).to_have_count(5)
        visitor.sees("Your turn.")
        visitor.click("ready")
        visitor.sees(re.compile(r"wins \d+ ISK|Nobody wins"), within="[role=status]")
        result = ann.view(page.evaluate("sessionStorage.table"))["last_result"]
        assert result["players"][0]["name"] == "Rita"

        assert page.evaluate(PASS_A_LIMIT, serve.url) == {
            "status": 429,
            "code": "rate_limited",
            "waits": True,
        }
        refusals = {"cookies": "", "socket": "unauthorized", "renewalWithCookie": "withheld"}
        assert page.evaluate(BORROW_THE_LOGIN, serve.url) == refusals | {
            "me": "unauthorized",
            "renewal": "foreign_page",
        }

        visitor.go(studio.replace(LOOPBACK, "cards.test"))  # the same page, at an origin that isn't allowed
        assert page.evaluate(BORROW_THE_LOGIN, serve.url) == refusals | dict.fromkeys(
            ("me", "renewal"), "withheld"
        )

        visitor.go("/").sees("Ann", within=".purse")
        visitor.leave()
