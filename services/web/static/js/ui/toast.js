/** Shows short messages that pass, and refusals in the open dialog if there is one. */

/** @import { Child } from "./dom.js" */

import { Refusal } from "../network/api.js";
import { byId, h } from "./dom.js";

const SHOWN_MS = 6000;
const SHOWN_WITH_CONTROLS_MS = 12_000;
const BUSY_AFTER_MS = 700;
let hiding = 0;
let isComplaintShown = false;

/** @param {string} text @param {...Child} controls Buttons or links. Pressing one hides the message. */
export function tell(text, ...controls) {
  const row = controls.some(Boolean) && h("span.row", { onclick: hide }, controls);
  const close = row && h("button.dismiss", { type: "button", "aria-label": "Dismiss", onclick: hide }, "×");
  byId("toast").replaceChildren(text, row || "", close || "");
  isComplaintShown = false;
  clearTimeout(hiding);
  hiding = setTimeout(hide, row ? SHOWN_WITH_CONTROLS_MS : SHOWN_MS);
}

function hide() {
  byId("toast").replaceChildren();
}

/** Says why something wasn't done: in the topmost dialog, if one is open. @param {string} text */
export function complain(text) {
  const inDialog = [...document.querySelectorAll("dialog[open] .complaint")].at(-1);
  if (inDialog) inDialog.textContent = text;
  else tell(text);
  isComplaintShown = !inDialog;
}

/** Hides the reason why something wasn't done, once the player tries again. */
export function withdrawComplaint() {
  if (isComplaintShown) hide();
  for (const inDialog of document.querySelectorAll("dialog[open] .complaint")) inDialog.replaceChildren();
}

/**
 * Wraps a player's action so that its refusal is shown to them, and it can't start again while it runs.
 * @template {unknown[]} A @param {(...args: A) => Promise<unknown>} action
 */
export function attempt(action) {
  let running = false;
  return async (/** @type {A} */ ...args) => {
    if (running) return;
    running = true;
    withdrawComplaint();
    const slow = setTimeout(() => document.body.classList.add("busy"), BUSY_AFTER_MS);
    try {
      await action(...args);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      complain(error.message);
    } finally {
      running = false;
      clearTimeout(slow);
      document.body.classList.remove("busy");
    }
  };
}

// A link has served its purpose once the player is there, whichever way they came.
addEventListener("hashchange", () => {
  if (byId("toast").querySelector("a")?.hash === location.hash) hide();
});
