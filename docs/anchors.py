"""The anchors that GitHub gives to Markdown headings."""

import re


def anchor(heading: str) -> str:
    """Returns what follows the `#` in a link to this heading."""
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
