"""Browser profiles that are wiped and used again.

A page loads in about a quarter of the CPU time when its profile already has a warm renderer process and has
the client's files in its cache.
"""

from contextlib import suppress

from playwright.sync_api import Browser, Error

from tests.processes import PATIENCE_S

PATIENCE_MS = PATIENCE_S * 500
BLANK = "/static/icon.svg"
"""An address on the service that runs no script."""

# Calls whose effects `Profile.wipe` can't undo. After any of them the profile is closed, and not used again.
_LASTING = (
    *("add_init_script", "add_locator_handler", "emulate_media", "expose_binding", "expose_function"),
    *("grant_permissions", "on", "once", "route_web_socket", "set_extra_http_headers"),
)
_LASTING_ON_CLOCK = ("install", "pause_at", "set_fixed_time", "set_system_time")

LATE_ENTROPY = "A commitment or reveal lost a race."
# Listening to responses through Playwright would bring each of a page's hundred requests into Python.
_LOG_LATE_ENTROPY = f"""{{
  const send = fetch;
  window.fetch = async (address, options) => {{
    const reply = await send(address, options);
    if (reply.status === 409 && String(options?.body).includes("_entropy")) console.debug("{LATE_ENTROPY}");
    return reply;
  }};
}}"""
_RESET_STORAGE = """(items) => {
  localStorage.clear();
  sessionStorage.clear();
  for (const item of Object.entries(items)) localStorage.setItem(...item);
}"""


class Profile:
    """A Playwright context with one page. `console` holds its console messages and uncaught errors."""

    def __init__(self, browser: Browser) -> None:
        self.console: list[str] = []
        self.is_reusable = True
        self._screen: dict[str, int] | None = None
        # The certificates of the tests' Caddy come from an authority that no browser knows.
        self._context = context = browser.new_context(reduced_motion="reduce", ignore_https_errors=True)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(_LOG_LATE_ENTROPY)
        context.on("console", lambda message: self.console.append(message.text))
        context.on("weberror", lambda report: self.console.append(report.error.stack))
        self.page = context.new_page()
        self._devtools = context.new_cdp_session(self.page)
        self._watch(context, _LASTING)
        self._watch(self.page, _LASTING)
        self._watch(context.clock, _LASTING_ON_CLOCK)

    def wipe(self, url: str, screen: dict[str, int], stored: dict[str, str]) -> None:
        """Leaves no cookie, and nothing in the storage of the service at `url` except `stored`."""
        if self.page.url != url + BLANK:
            self.page.goto(url + BLANK)
        if screen != self._screen:
            self.resize(screen)
        self._context.clear_cookies()
        self.page.evaluate(_RESET_STORAGE, stored)
        self.console = []

    def resize(self, screen: dict[str, int]) -> None:
        """Lays pages out for this screen, but paints only a corner of it, since no test reads pixels."""
        self._screen = screen
        self.page.set_viewport_size(screen)
        self._devtools.send("Emulation.setVisibleSize", {"width": 8, "height": 8})
        assert self.page.evaluate("({width: innerWidth, height: innerHeight})") == screen

    def park(self, url: str) -> None:
        """Stops all that the profile was running, and leaves it on the blank page of the service at `url`."""
        for tab in self._context.pages[1:]:
            tab.close()
        self.page.mouse.move(0, 0)  # or it would hover over something on the next page
        self.console = []
        for routed in (self._context, self.page):
            routed.unroute_all(behavior="ignoreErrors")
        self._context.set_offline(False)
        self.page.goto(url + BLANK)

    def close(self) -> None:
        self._context.close()

    def _watch(self, target: object, methods: tuple[str, ...]) -> None:
        def watched(method):
            def call(*arguments, **keywords):
                self.is_reusable = False
                return method(*arguments, **keywords)

            return call

        for name in methods:
            if hasattr(target, name):
                setattr(target, name, watched(getattr(target, name)))


class Profiles:
    """The idle profiles of a browser, parked at the service at `url`."""

    def __init__(self, browser: Browser, url: str) -> None:
        self._browser, self._url = browser, url
        self._idle: list[Profile] = []

    def take(self) -> Profile:
        return self._idle.pop() if self._idle else Profile(self._browser)

    def put_back(self, profile: Profile) -> None:
        if profile.is_reusable:
            with suppress(Error):  # the page has crashed, or the service is down
                profile.park(self._url)
                return self._idle.append(profile)
        return profile.close()
