/** Shows short notices at the top of the screen, and refusals in the open dialog if there is one. */

import { Refusal } from "../network/api.js";
import { byId } from "./dom.js";

const SHOWN_MS = 6000;
const BUSY_AFTER_MS = 700;
let hiding = 0;

/** @param {string} text */
export function tell(text) {
  byId("notice").textContent = text;
  clearTimeout(hiding);
  hiding = setTimeout(() => byId("notice").replaceChildren(), SHOWN_MS);
}

/** Says why something wasn't done: in the topmost dialog, if one is open. @param {string} text */
export function complain(text) {
  const inDialog = [...document.querySelectorAll("dialog[open] .complaint")].at(-1);
  if (inDialog) inDialog.textContent = text;
  else tell(text);
}

/**
 * Wraps an action so that its refusal is shown to the player, and it can't start again while it runs.
 * @template {unknown[]} A @param {(...args: A) => Promise<unknown>} action
 */
export function attempt(action) {
  let running = false;
  return async (/** @type {A} */ ...args) => {
    if (running) return;
    running = true;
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
