import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser import programs
from tests.browser.profiles import BLANK, PATIENCE_MS, Profiles
from tests.browser.relay import CachingRelay
from tests.browser.visitor import DESK, Visitor
from tests.client import WITH_OPERATOR, Client
from tests.processes import Serve

DISABLED_FEATURES = [
    # These start spare processes.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
    # These slow down each navigation.
    *("PaintHolding", "RenderDocument"),
    # These contact Google.
    *("AimEnabled", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch"),
]
FLAGS = [
    *("--disable-background-networking", "--disable-gpu", "--in-process-gpu"),
    f"--disable-features={','.join(DISABLED_FEATURES)}",
    "--enable-features=NetworkServiceInProcess2",
    # A test's page is too short-lived to repay optimising its scripts, or collecting garbage often.
    "--js-flags=--no-maglev --no-turbofan --single-threaded-gc --min-semi-space-size=32 --no-flush-bytecode",
    "--host-resolver-rules=MAP cards.test 127.0.0.1",  # unlike localhost, this name is no secure context
]


@pytest.fixture(scope="package")
def serve(tmp_path_factory):
    with Serve(tmp_path_factory.mktemp("data"), env=WITH_OPERATOR) as serve:
        yield serve


@pytest.fixture(scope="package")
def browser():
    program = programs.chromium() or pytest.fail(programs.NO_CHROMIUM, pytrace=False)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture(scope="package")
def shared_relay(serve):
    """Browsers reach the shared service through this."""
    with CachingRelay(serve.url) as relay:
        yield relay


@pytest.fixture(scope="package")
def profiles(browser, shared_relay):
    return Profiles(browser, shared_relay.url)


@pytest.fixture
def anyone(serve):
    return Client(serve.url)


@pytest.fixture
def visit(profiles, shared_relay):
    """Opens an address as a new visitor, at the shared service or the one that `via` names.

    Visitors share no cookies or storage. Any of their `complaints` fails the test.
    """
    visitors = []

    def visit(address="", player=None, screen=DESK, via=None):
        visitors.append(visitor := Visitor(profiles, via or shared_relay.url, player, screen))
        return visitor if address == BLANK else visitor.go(address)

    yield visit
    for visitor in reversed(visitors):
        visitor.leave()
    assert [complaint for visitor in visitors for complaint in visitor.complaints] == []
