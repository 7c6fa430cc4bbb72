/** Short messages at the edge of the screen, and dialogs. */

import { Refusal } from "./api.js";
import { button, byId, field, h } from "./dom.js";

const SHOWN_MS = 6000;
let hiding = 0;

/** @param {string} text */
export function tell(text) {
  byId("notice").textContent = text;
  clearTimeout(hiding);
  hiding = setTimeout(() => byId("notice").replaceChildren(), SHOWN_MS);
}

/**
 * An action whose refusal is shown to the player, and that can't be started again while it runs.
 * @template {unknown[]} A @param {(...args: A) => Promise<unknown>} action
 */
export function attempt(action) {
  let running = false;
  return async (/** @type {A} */ ...args) => {
    if (running) return;
    running = true;
    try {
      await action(...args);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const inDialog = document.querySelector("dialog[open] .complaint");
      if (inDialog) inDialog.textContent = error.message;
      else tell(error.message);
    } finally {
      running = false;
    }
  };
}

/** @param {string} title @param {...import("./dom.js").Child} content */
export function dialog(title, ...content) {
  const box = document.createElement("dialog");
  const close = button("Close", () => box.close(), { class: "quiet" });
  box.setAttribute("aria-label", title);
  box.append(h(".dialog-head", {}, h("h2", {}, title), close), h("div", {}, content));
  box.append(h("p.complaint", { role: "alert" }));
  box.addEventListener("close", () => box.remove());
  document.body.append(box);
  box.showModal();
  box.querySelector("input")?.focus();
  return box;
}

/**
 * A link to pass on. Pages served over plain HTTP may not write to the clipboard, so it is shown too.
 * @param {string} title @param {string} about @param {string} fragment
 */
export function shareLink(title, about, fragment) {
  const link = `${location.origin}/${fragment}`;
  const copy = async () => {
    await navigator.clipboard.writeText(link);
    box.close();
    tell("Copied.");
  };
  const box = dialog(
    title,
    h("p", {}, about),
    field("Link", h("input", { readonly: true, value: link })),
    isSecureContext && button("Copy", copy, { class: "primary" }),
  );
  box.querySelector("input")?.select();
}
