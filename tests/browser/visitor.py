"""Drives Chromium as a person would, and records the errors that its pages report."""

import json
from functools import cache
from urllib.parse import urljoin

from playwright.sync_api import expect

from tests.browser.clipping import cut_off_text
from tests.browser.profiles import LATE_ENTROPY
from tests.browser.programs import ROOT

PHONE = {"width": 375, "height": 667}
SHORT_PHONE = {"width": 375, "height": 553}
DESK = {"width": 1280, "height": 800}
MOVES = ".pick, .my-turn .actions button:enabled"
END_REST = "dispatchEvent(new Event('input'))"  # gesture.js takes typing for the start of a new gesture


@cache
def axe():
    return (ROOT / "node_modules/axe-core/axe.min.js").read_text()


class Visitor:
    """Starts on a blank page of the service at `url`, with no login unless it is given a player."""

    def __init__(self, profiles, url, player, screen):
        self.url = url
        self._profiles, self._profile = profiles, profiles.take()
        # The client's first page moves a token from localStorage into the cookie.
        self._profile.wipe(url, screen, {"croupier:token": json.dumps(player.token)} if player else {})
        self.page, self._console = self._profile.page, self._profile.console
        self._excused = ["closed before the connection is established"]  # a page was left as it opened

    def leave(self):
        """Ends the visit, as closing the browser would. Another visitor may get `page` afterwards."""
        if self._profile:
            self._profiles.put_back(self._profile)
            self._profile = self.page = None

    @property
    def complaints(self):
        """Uncaught errors and console messages, which include violations of the content security policy.

        A commitment or reveal that is sent in the background can lose a race. The 409 that Chromium then logs
        is left out.
        """
        noises = [*self._excused, LATE_ENTROPY]
        heard = [text for text in self._console if not any(noise in text for noise in noises)]
        conflicts = [text for text in heard if "status of 409" in text]
        return [text for text in heard if text not in conflicts] + conflicts[
            self._console.count(LATE_ENTROPY) :
        ]

    def go(self, address):
        self.page.goto(urljoin(f"{self.url}/", address))
        return self

    def resize(self, screen):
        self._profile.resize(screen)

    def new_tab(self, address):
        """Opens another page, with the same cookies and localStorage, and returns it."""
        tab = self.page.context.new_page()
        tab.goto(urljoin(f"{self.url}/", address))
        return tab

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def click(self, name):
        self.press(self.button(name))

    def press(self, control, **options):
        """Clicks a locator, without waiting out the 450 ms for which buttons ignore a second tap."""
        self.page.evaluate(END_REST)
        control.click(**options)

    def confirm(self, name):
        self.press(self.page.get_by_role("dialog").get_by_role("button", name=name, exact=True))

    def double_taps(self, control):
        """Clicks the same point twice, 220 ms apart. The second click hits whatever is there by then."""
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
        link = self.page.get_by_role("textbox", name="Link", exact=True).input_value()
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
        """The token in the login cookie, or None."""
        return next((cookie["value"] for cookie in self.page.context.cookies()), None)

    def excuse(self, noise):
        """Leaves messages that contain this text out of `complaints`, whether they are past or to come."""
        self._excused.append(noise)

    def check_width(self):
        width = self.page.evaluate("document.documentElement.scrollWidth")
        assert width <= self.page.viewport_size["width"], f"{self.page.url} scrolls sideways"

    def check_clipping(self):
        """Asserts that no text is cut off, as clipping.py defines that."""
        found, size = cut_off_text(self.page), self.page.viewport_size
        assert not found, "\n".join([f"{self.page.url} at {size['width']}x{size['height']}:", *found])

    def check_access(self):
        """Asserts that the page fits the screen's width and breaks none of axe-core's rules."""
        self.check_width()
        assert not (found := self.violations()), found

    def violations(self):
        """Describes each element that breaks one of axe-core's rules: in the open dialog, if there is one."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(axe())
        violations = self.page.evaluate(
            """async () => {
              const shown = [...document.querySelectorAll(":modal")].at(-1) ?? document;
              return (await axe.run(shown, {preload: false, resultTypes: ["violations"]})).violations;
            }"""
        )
        return [f"{rule['id']}: {node['html'][:200]}" for rule in violations for node in rule["nodes"]]

    def check_dialog(self, opener):
        self.click(opener)
        expect(self.page.get_by_role("dialog")).to_be_visible()
        self.check_access()
        self.page.keyboard.press("Escape")
