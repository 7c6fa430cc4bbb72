"""Finds text that a page shows only in part. The search itself runs in the browser: see clipping.js.

These are faults:

- text that an ancestor's `overflow` clips, or that an ellipsis shortens;
- text off the side of the screen, or anywhere else that scrolling can't reach;
- text hidden in a sideways scroller that has no visible hint;
- a button, a `select` or a placeholder that is too narrow for its text;
- a word of ours that is broken across lines, because its column is too narrow.

These are not:

- text that scrolls into view vertically;
- text that isn't drawn, or is only for screen readers;
- text that a user chose, marked by `<bdi>` or `dir="auto"`, if it ends in an ellipsis and its start shows;
- text in a decoration, marked by `aria-hidden`, that the decoration itself crops.

A scroller's hint is a visible element that the scroller names in `aria-describedby`, or that names the
scroller in `aria-controls`.
"""

from pathlib import Path

from playwright.sync_api import Page

_SEARCH = Path(__file__).with_suffix(".js").read_text()


def cut_off_text(page: Page) -> list[str]:
    """Describes each piece of cut-off text: in the open modal dialog, or else on the whole page."""
    return page.evaluate(f"() => {{ {_SEARCH}; return cutOffText(); }}")
