"""Looks at a screen in several sizes, and notes what is cut off or breaks one of axe-core's rules."""

import os
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.clipping import cut_off_text
from tests.browser.visitor import DESK, SHORT_PHONE

NARROWEST = {"width": 320, "height": 568}
LANDSCAPE = {"width": 667, "height": 375}
SCREENS = (DESK, LANDSCAPE, SHORT_PHONE, NARROWEST)

_SETTLED = "new Promise(requestAnimationFrame).then(() => document.documentElement.scrollWidth)"


class Tour:
    """Gathers `faults` instead of stopping at the first, and the names of the `pages` that it has seen.

    If the environment has `SCREENSHOTS`, it saves a picture of each screen in that folder.
    """

    def __init__(self):
        self.faults, self.pages = [], set()
        self._folder = os.environ.get("SCREENSHOTS")

    def look(self, visitor, name, axe_at=(NARROWEST,)):
        """Checks what the visitor sees now: the open dialog, or else the page."""
        page, found = visitor.page, {}
        is_dialog = page.locator(":modal").count() > 0
        if not is_dialog:
            page.evaluate("scrollTo(0, 0)")
        if address := re.search(r"/(?:#/([\w-]*).*)?$", page.url):
            self.pages.add(address[1] or "")
        for screen in SCREENS:
            visitor.resize(screen)
            size = f"{screen['width']}x{screen['height']}"
            is_too_wide = page.evaluate(_SETTLED) > screen["width"] and not is_dialog
            faults = ["the page scrolls sideways"] if is_too_wide else []
            faults += cut_off_text(page)
            faults += visitor.violations() if screen in axe_at else []
            for fault in faults:
                found.setdefault(fault, []).append(size)
            if self._folder:
                # `resize` paints only a corner of the screen, until Playwright changes its size.
                page.set_viewport_size(screen | {"height": screen["height"] + 1})
                page.set_viewport_size(screen)
                page.screenshot(path=Path(self._folder, f"{name} {size}.png"), full_page=not is_dialog)
        self.faults += [f"{name}, at {', '.join(sizes)}: {fault}" for fault, sizes in found.items()]

    def page(self, visitor, name, address, text, **options):
        visitor.go(address).sees(text)
        self.look(visitor, name, **options)

    def dialogs(self, visitor, place, *openers):
        """Presses each of these buttons, checks the dialog that it opens, and closes that."""
        for opener in openers:
            visitor.click(opener)
            self.dialog(visitor, f"{place}, {opener}")

    def dialog(self, visitor, name):
        dialogs = visitor.page.get_by_role("dialog")
        expect(dialogs.last).to_be_visible()
        self.look(visitor, name)
        others = dialogs.count() - 1
        visitor.page.keyboard.press("Escape")
        expect(dialogs).to_have_count(others)
