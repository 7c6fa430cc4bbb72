/** Dialogs: to show something, or to ask for it. */

/** @import { View } from "../types.js" */
/** @import { Child } from "./dom.js" */

import { button, form, h, submit } from "./dom.js";
import { ignoreButtonsBriefly } from "./gesture.js";
import { inputField } from "./layout.js";
import { attempt, tell } from "./toast.js";

/**
 * The open dialogs that depend on the table's state, each with its `holdsWhile`.
 * @type {Map<HTMLDialogElement, (view: View) => boolean>}
 */
const conditions = new Map();

/**
 * Opens a modal dialog. Its title and any error stay in view as it scrolls.
 * @param {string} title @param {...Child} content
 */
export function dialog(title, ...content) {
  const box = document.createElement("dialog");
  const close = button("Close", () => box.close(), { class: "quiet" });
  box.setAttribute("aria-label", title);
  box.append(
    h(".dialog-head", {}, h("h2", {}, title), close, h("p.complaint", { role: "alert" })),
    h("div", {}, content),
  );
  box.addEventListener("close", () => box.remove());
  document.body.append(box);
  box.showModal();
  box.querySelector("input")?.focus();
  return box;
}

/**
 * Opens a dialog that asks for values or a confirmation. It stays open if `accept` is refused or returns
 * false. It closes unanswered if `holdsWhile` is false for a new view of the table.
 * @param {{title: string, about?: Child, fields?: Child, verb?: string, holdsWhile?: (view: View) => boolean}} question
 * @param {(values: Record<string, string>, box: HTMLDialogElement) => unknown} accept
 */
export function ask({ title, about, fields, verb = title, holdsWhile }, accept) {
  const answer = attempt(async (/** @type {Record<string, string>} */ values) => {
    conditions.delete(box); // the answer itself may change the table
    try {
      if ((await accept(values, box)) !== false) box.close();
    } finally {
      if (box.open && holdsWhile) conditions.set(box, holdsWhile);
    }
  });
  const foot = h(".dialog-foot", {}, submit(verb));
  const box = dialog(title, about && h("p", {}, about), form("stacked", answer, fields, foot));
  if (holdsWhile) conditions.set(box, holdsWhile);
  box.addEventListener("close", () => conditions.delete(box));
}

/** @param {View} view */
export function closeStaleQuestions(view) {
  for (const [box, holds] of conditions) {
    if (holds(view)) continue;
    box.close();
    ignoreButtonsBriefly();
    tell("Things changed at the table before you answered, so nothing was done.");
  }
}

/**
 * Shows a link to share. It is shown as text too, since a page on plain HTTP can't write to the clipboard.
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
    inputField("Link", { readonly: true, value: link }),
    isSecureContext && button("Copy", copy, { class: "primary" }),
  );
  box.querySelector("input")?.select();
}
