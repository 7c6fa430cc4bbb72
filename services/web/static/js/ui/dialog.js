/**
 * Dialogs: to show something, or to ask for it.
 *
 * @typedef {import("./dom.js").Child} Child
 * @typedef {import("../types.js").View} View
 */

import { button, field, form, h, submit } from "./dom.js";
import { rest } from "./gesture.js";
import { attempt, tell } from "./notice.js";

/** Each open question that rests on how the table stands. @type {Map<HTMLDialogElement, (view: View) => boolean>} */
const premises = new Map();

/** Its title and any complaint stay in view, however far it is scrolled. @param {string} title @param {...Child} content */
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
 * Asks for some values, or just for a yes. If `accept` is refused, or gives false, the dialog stays as it was filled in.
 * It closes unanswered when a view comes of which `holdsWhile` is false.
 * @param {{title: string, about?: Child, fields?: Child, verb?: string, holdsWhile?: (view: View) => boolean}} question
 * @param {(values: Record<string, string>, box: HTMLDialogElement) => unknown} accept
 */
export function ask({ title, about, fields, verb = title, holdsWhile }, accept) {
  const answer = attempt(async (/** @type {Record<string, string>} */ values) => {
    box.querySelector(".complaint")?.replaceChildren();
    premises.delete(box); // its own effect may be the change
    try {
      if ((await accept(values, box)) !== false) box.close();
    } finally {
      if (box.open && holdsWhile) premises.set(box, holdsWhile);
    }
  });
  const foot = h(".dialog-foot", {}, submit(verb));
  const box = dialog(title, about && h("p", {}, about), form("stacked", answer, fields, foot));
  if (holdsWhile) premises.set(box, holdsWhile);
  box.addEventListener("close", () => premises.delete(box));
}

/** @param {View} view */
export function closeStaleQuestions(view) {
  for (const [box, holds] of premises) {
    if (holds(view)) continue;
    box.close();
    rest();
    tell("Things changed at the table before you answered, so nothing was done.");
  }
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
