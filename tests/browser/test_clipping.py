"""The detector of cut-off text, on small pages with planted faults."""

import pytest

from tests.browser.clipping import cut_off_text

WORDS = "It is your move at this table"
STYLE = """
body { margin: 0; font: 16px / 20px sans-serif }
.narrow { width: 80px; white-space: nowrap }
.clips { overflow: hidden }
.dots { overflow: hidden; text-overflow: ellipsis }
.slides { overflow-x: auto }
.low { width: 80px; height: 40px; overflow-y: auto }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
"""

FAULTS = {
    f"<p class='narrow clips'><b>{WORDS}</b>": "clipped at the side by .narrow.clips",
    f"<p class='narrow clips'><bdi>{WORDS}</bdi>": "clipped at the side",
    f"<p class=low style='overflow: hidden'>{WORDS}": "clipped above or below",
    f"<p class=low style='height: 0'>{WORDS}": "clipped above or below",
    f"<div class=low style='display: flex; align-items: end'><p>{WORDS}": "clipped above or below",
    f"<div class=clips style='height: 20px'><p style='height: 30px'></p><p class=low>{WORDS}": "by .clips",
    f"<p class='narrow dots'>{WORDS}": "shortened by an ellipsis",
    "<p class='narrow dots'><bdi>Bartholomew</bdi> wins": '"wins" in .narrow.dots is shortened',
    "<p class='narrow dots'><i style='padding: 50px'></i><bdi>Ann</bdi>": "shortened by an ellipsis",
    f"<p class=narrow style='margin-left: 200px'>{WORDS}": "off the side of the screen",
    f"<p style='margin-left: -20px'>{WORDS}": "off the side of the screen",
    f"<p style='position: fixed; top: 600px'>{WORDS}</p><p style='height: 900px'>": "out of reach",
    f"<p style='margin-top: -30px'>{WORDS}": "out of reach",
    f"<p class='narrow slides'>{WORDS}": "scrolls sideways with no hint",
    f"<p id=a class=unseen>More<p class='narrow slides' aria-describedby=a>{WORDS}": "with no hint",
    f"<p class='narrow clips'><span aria-hidden=true>{WORDS}": "clipped at the side",
    f"<p class='narrow clips' style='position: relative'><b style='position: absolute'>{WORDS}": "clipped",
    f"<select class=narrow><option>{WORDS}</select>": "too wide",
    f"<input class=narrow placeholder='{WORDS}'>": "too wide",
    f"<button class=narrow>{WORDS}</button>": "spills out of its button",
    "<p style='width: 30px; overflow-wrap: anywhere'>A wildcard": '"wildcard" is broken across lines',
}
SOUND = [
    f"<p style='width: 30px; overflow-wrap: anywhere'>A {'f' * 64} <bdi>Bartholomew</bdi>",
    f"<p class=clips style='line-height: 1'>{WORDS}",
    f"<p class=dots>{WORDS}",
    f"<p style='margin-top: 2000px'>{WORDS}",
    f"<div class=clips><p class=low>{WORDS}",
    f"<div class=low style='display: flex; flex-direction: column-reverse'><p>{WORDS}",
    f"<p class=unseen>{WORDS}",
    f"<p class='narrow clips' hidden>{WORDS}",
    f"<p class='narrow clips' style='visibility: hidden'>{WORDS}",
    f"<details class='narrow clips'><summary>More</summary>{WORDS}<p>{WORDS}",
    "<p class='narrow dots'>By <bdi>Bartholomew the Long</bdi>",
    f"<select class='narrow dots'><option dir=auto>{WORDS}</select>",
    f"<select><option>{WORDS}</select><input class=narrow value='{WORDS}' placeholder='{WORDS}'>",
    f"<p class='narrow clips' aria-hidden=true>{WORDS}",
    f"<p class='narrow clips'><b style='position: absolute'>{WORDS}",
    f"<p id=a>Scroll for more<p class='narrow slides' aria-describedby=a>{WORDS}",
    f"<button aria-controls=a>Next</button><p id=a class='narrow slides'>{WORDS}",
]


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_page(viewport={"width": 320, "height": 568}) as page:
        yield page


def found_in(page, body):
    page.set_content(f"<!doctype html><style>{STYLE}</style>{body}")
    return cut_off_text(page)


def test_each_planted_fault_is_found(page):
    for body, fault in FAULTS.items():
        found = found_in(page, body)
        assert len(found) == 1, (body, found)
        assert fault in found[0], body


def test_text_that_can_be_read_or_is_not_meant_to_be_is_no_fault(page):
    for body in SOUND:
        assert found_in(page, body) == [], body


def test_an_open_dialog_is_searched_instead_of_the_page_behind_it(page):
    found_in(page, f"<p class='narrow dots'>{WORDS}</p><dialog><p class='narrow clips'>{WORDS}</dialog>")
    page.evaluate("document.querySelector('dialog').showModal()")
    assert cut_off_text(page) == [f'"{WORDS}" in .narrow.clips is clipped at the side by .narrow.clips']
