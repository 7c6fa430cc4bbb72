"""Every relative link in the Markdown pages leads to a file, and to a heading if it names one."""

import re
from functools import cache

from docs.anchors import anchor
from tests.docs.pages import DOCS

PATTERNS = "*.md", "docs/**/*.md", "clients/*/*.md", "engine/*/*.md", "examples/*/*.md"
PAGES = [page for pattern in PATTERNS for page in DOCS.parent.glob(pattern)]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


@cache
def anchors(page):
    return [anchor(heading) for heading in re.findall(r"(?m)^#+ (.*)", prose(page))]


def broken_links(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, heading = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (heading and heading not in anchors(target)):
            broken.append(link)
    return broken


def test_no_page_has_a_broken_link():
    assert DOCS / "api/tables.md" in PAGES
    assert [(str(page), link) for page in PAGES for link in broken_links(page)] == []


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    (tmp_path / "other.md").write_text("## The `host`'s seat\n\n```sh\n# a comment\n```\n")
    good = "#top", "other.md", "other.md#the-hosts-seat", "https://example.org/#x"
    bad = ["#bottom", "gone.md", "other.md#top", "other.md#a-comment"]
    (page := tmp_path / "page.md").write_text("# Top\n" + " ".join(f"[x]({link})" for link in (*good, *bad)))
    assert broken_links(page) == bad


def test_no_two_types_of_the_api_share_an_anchor():
    found = anchors(DOCS / "api/types.md")
    assert sorted(found) == sorted(set(found))
