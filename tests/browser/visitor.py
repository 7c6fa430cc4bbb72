"""A person at a browser."""

import json
from functools import cache

from playwright.sync_api import expect

from tests.browser.programs import ROOT
from tests.processes import PATIENCE_S

PHONE = {"width": 375, "height": 667}
SHORT_PHONE = {"width": 375, "height": 553}
DESK = {"width": 1280, "height": 800}
PATIENCE_MS = PATIENCE_S * 500
MOVES = ".pick, .my-turn .actions button:enabled"


@cache
def axe():
    return (ROOT / "node_modules/axe-core/axe.min.js").read_text()


class Visitor:
    def __init__(self, browser, url, player, screen):
        # As release 0.1.0 stored it. The first page moves it into the cookie.
        login = [{"name": "croupier:token", "value": json.dumps(player.token)}] if player else []
        context = browser.new_context(
            base_url=url,
            viewport=screen,
            reduced_motion="reduce",
            storage_state={"origins": [{"origin": url, "localStorage": login}]},
        )
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda message: self._heard.append(message.text))
        context.on("weberror", lambda report: self._heard.append(report.error.stack))
        context.on("response", self._note_late_entropy)
        self._heard = []
        self._late_entropy = 0
        self._excused = ["closed before the connection is established"]  # a page was left as it opened
        self.page = context.new_page()

    @property
    def complaints(self):
        """Uncaught errors and the console, where the security policy reports too."""
        heard = [text for text in self._heard if not any(noise in text for noise in self._excused)]
        conflicts = [text for text in heard if "status of 409" in text]
        return [text for text in heard if text not in conflicts] + conflicts[self._late_entropy :]

    def _note_late_entropy(self, response):
        """A commitment or reveal that is sent in the background can lose a race, and Chromium logs that."""
        self._late_entropy += response.status == 409 and "_entropy" in (response.request.post_data or "")

    def go(self, address):
        self.page.goto(address or "/")
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def click(self, name):
        self.button(name).click()

    def confirm(self, name):
        self.page.get_by_role("dialog").get_by_role("button", name=name, exact=True).click()

    def double_taps(self, control):
        """Twice at the same point, 220 ms apart, whatever has come there meanwhile."""
        control.scroll_into_view_if_needed()
        expect(self.page.locator(".resting")).to_have_count(0)
        box = control.bounding_box()
        script = """async ([x, y]) => {
          const click = () => new MouseEvent("click", {bubbles: true, cancelable: true});
          document.elementFromPoint(x, y).dispatchEvent(click());
          await new Promise((resume) => setTimeout(resume, 220));
          document.elementFromPoint(x, y).dispatchEvent(click());
        }"""
        self.page.evaluate(script, [box["x"] + 8, box["y"] + 20])

    def field(self, label):
        return self.page.get_by_label(label).last

    def sees(self, text, within="main"):
        expect(self.page.locator(within)).to_contain_text(text)

    def copies_link(self):
        link = self.page.get_by_role("textbox", name="Link").input_value()
        self.page.keyboard.press("Escape")
        return link

    def downloads(self, label, folder):
        with self.page.expect_download() as download:
            self.page.get_by_text(label).last.click()
        download.value.save_as(file := folder / download.value.suggested_filename)
        return file

    def stored(self, key):
        return json.loads(self.page.evaluate("key => localStorage.getItem(key)", f"croupier:{key}") or "null")

    @property
    def token(self):
        """What is in the login cookie, if there is one."""
        return next((cookie["value"] for cookie in self.page.context.cookies()), None)

    def excuse(self, noise):
        """Ignores what Chromium says of requests that are meant to fail, those still on their way too."""
        self._excused.append(noise)

    def check_width(self):
        width = self.page.evaluate("document.documentElement.scrollWidth")
        assert width <= self.page.viewport_size["width"], f"{self.page.url} scrolls sideways"

    def check_access(self):
        """axe-core finds nothing, by any of its rules."""
        self.check_width()
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(axe())
        violations = self.page.evaluate(
            "axe.run({preload: false, resultTypes: ['violations']}).then((report) => report.violations)"
        )
        found = [(rule["id"], node["html"][:200]) for rule in violations for node in rule["nodes"]]
        assert not found, found

    def check_dialog(self, opener):
        self.click(opener)
        expect(self.page.get_by_role("dialog")).to_be_visible()
        self.check_access()
        self.page.keyboard.press("Escape")
