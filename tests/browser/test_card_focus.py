"""Keyboard focus can be seen on every card, going by the pixels of screenshots."""

import base64

from playwright.sync_api import expect

from tests.browser.play import move
from tests.client import seated

PLACES = (0, 5, 8, 11)
"""A strawman, and the first, a middle and the last card of the fanned hand."""
RING_PX = 10
LEAST_CONTRAST = 3
"""WCAG's figure for a focus indicator, between the same pixel with the focus and without."""

# The best contrast between the two pictures across each edge of the card, at three places along that edge.
CONTRASTS = """async ([pictures, card, ring]) => {
  const [unfocused, focused] = await Promise.all(pictures.map(async (picture) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(picture), (c) => c.charCodeAt(0))]));
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d", {willReadFrequently: true});
    pen.drawImage(image, 0, 0);
    return (x, y) => {
      const linear = (value) => (value / 255) ** 2.2;
      const [red, green, blue] = [...pen.getImageData(x, y, 1, 1).data].map(linear);
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
  }));
  const contrast = ([x, y]) => Math.max(focused(x, y) / unfocused(x, y), unfocused(x, y) / focused(x, y));
  const [x, y, {width, height}] = [ring, ring, card];
  const edges = {
    top: (along, out) => [x + along * width, y - out],
    bottom: (along, out) => [x + along * width, y + height + out],
    left: (along, out) => [x - out, y + along * height],
    right: (along, out) => [x + width + out, y + along * height],
  };
  const steps = [...Array(ring).keys()];
  const across = (edge, along) => Math.max(...steps.map((out) => contrast(edge(along, out))));
  const weakest = (edge) => Math.min(...[0.3, 0.5, 0.7].map((along) => across(edge, along)));
  return Object.fromEntries(Object.entries(edges).map(([name, edge]) => [name, weakest(edge)]));
}"""
# Takes the focus away, and leaves the card where it is, so that only the sign of focus differs.
BLUR_IN_PLACE = """(card) => {
  const {translate, zIndex} = getComputedStyle(card);
  Object.assign(card.style, {translate, zIndex});
  card.blur();
}"""


def test_a_focused_card_has_a_ring_on_all_four_sides_even_where_cards_overlap(visit, ann, bob):
    table = seated("vidrasso", ann, bob)

    def on_turn():
        return (ann, bob)[ann.view(table)["to_act"][0]]

    for _ in range(4):  # up to the first lead, which may be any card
        move(on_turn(), table)
    page = visit("#/account", on_turn()).new_tab(f"#/table/{table}")  # a first tab paints only a corner
    page.set_viewport_size({"width": 320, "height": 568})
    picks = page.locator(".pick")
    expect(picks).to_have_count(12)
    expect(page.locator(".action-bar")).not_to_contain_text("Connecting")
    page.keyboard.press("Tab")
    for card in map(picks.nth, PLACES):
        card.focus()
        box = card.bounding_box()
        clip = {"x": box["x"] - RING_PX, "y": box["y"] - RING_PX}
        clip |= {"width": box["width"] + 2 * RING_PX, "height": box["height"] + 2 * RING_PX}
        focused = page.screenshot(clip=clip)
        card.evaluate(BLUR_IN_PLACE)
        pictures = [base64.b64encode(picture).decode() for picture in (page.screenshot(clip=clip), focused)]
        card.evaluate("(card) => card.removeAttribute('style')")
        contrasts = page.evaluate(CONTRASTS, [pictures, box, RING_PX])
        assert min(contrasts.values()) >= LEAST_CONTRAST, (card.inner_text(), contrasts)
