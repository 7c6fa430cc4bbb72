/**
 * The controls that move through a replay.
 *
 * @typedef {{step: number, viewpoint: import("./recording.js").Viewpoint}} Position
 */

import { button, entered, field, h } from "../ui/dom.js";
import { timeOfDay } from "../ui/format.js";
import { viewpoints } from "./recording.js";

/**
 * @param {import("./recording.js").Recording} recording
 * @param {import("../types.js").View} view
 * @param {Position} shown
 * @param {(wanted: Partial<Position>) => void} go
 */
export function timeline(recording, view, shown, go) {
  const count = recording.steps.length;
  const step = `Step ${shown.step + 1} of ${count}`;
  const when = new Date(view.now).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
  const slider = h("input", {
    type: "range",
    min: 0,
    max: count - 1,
    value: shown.step,
    "aria-label": "Timeline",
    "aria-valuetext": `${step} · ${timeOfDay(view.now)}`,
    oninput: (/** @type {Event} */ event) => go({ step: Number(entered(event)) }),
  });
  const onchange = (/** @type {Event} */ event) => go({ viewpoint: entered(event) });
  const choices = viewpoints(recording).map(([value, text]) =>
    h("option", { value, selected: value === shown.viewpoint, dir: "auto" }, text),
  );
  return h(
    ".action-bar.timeline",
    {},
    h(".scrubber", {}, stepButton("‹", "Previous step", -1), slider, stepButton("›", "Next step", 1)),
    h("p", {}, h("span.step", {}, step), " ", h("span.when", {}, when)),
    field("Seen by", h("select", { onchange }, choices)),
  );
}

/**
 * A button that steps from where the slider is, which may be ahead of what is shown.
 * @param {string} sign @param {string} label @param {number} by
 */
function stepButton(sign, label, by) {
  const move = () => {
    const slider = /** @type {HTMLInputElement} */ (document.querySelector(".scrubber input"));
    slider.stepUp(by);
    slider.dispatchEvent(new Event("input"));
  };
  return button(sign, move, { "aria-label": label, "data-repeats": true });
}
