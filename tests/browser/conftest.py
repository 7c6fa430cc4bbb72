import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser import programs
from tests.browser.visitor import DESK, PATIENCE_MS, Visitor
from tests.client import OPERATOR_TOKEN, Client
from tests.processes import Serve

# The first three start spare processes, which double a visitor's cost. The rest would call home.
UNWANTED = [
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
    *("AimEnabled", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch"),
]
FLAGS = ["--disable-background-networking", "--disable-gpu", f"--disable-features={','.join(UNWANTED)}"]
FLAGS.append("--host-resolver-rules=MAP cards.test 127.0.0.1")  # a name that gets none of localhost's trust


@pytest.fixture(scope="package")
def serve(tmp_path_factory):
    env = {"CROUPIER_RATE_LIMITS": "off", "CROUPIER_OPERATOR_TOKEN": OPERATOR_TOKEN}
    with Serve(tmp_path_factory.mktemp("data"), env=env) as serve:
        yield serve


@pytest.fixture(scope="package")
def browser():
    program = programs.chromium() or pytest.fail(programs.NO_CHROMIUM, pytrace=False)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def anyone(serve):
    return Client(serve.url)


@pytest.fixture
def visit(browser, serve):
    """Opens an address in a browser of its own. Anything on its console fails the test."""
    visitors = []

    def visit(address="", player=None, screen=DESK, via=None):
        visitors.append(visitor := Visitor(browser, via or serve.url, player, screen))
        return visitor.go(address)

    yield visit
    for visitor in visitors:
        visitor.page.context.close()
    assert [complaint for visitor in visitors for complaint in visitor.complaints] == []
