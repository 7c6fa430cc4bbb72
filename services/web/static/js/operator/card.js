/**
 * A card: a dialog that keeps reloading a table or a player, and has buttons that act on them.
 *
 * @typedef {(values: Record<string, string>) => Promise<unknown>} Action It gets the `reason`, and other fields.
 * @typedef {(label: string, action: Action, effect: Child, fields?: Child) => Node} Offer
 *   Makes an act's button, which first says what will happen. By default, the only field is the reason.
 */

/** @import { Child } from "../ui/dom.js" */

import { ignoreRefusal } from "../network/api.js";
import { dialog } from "../ui/dialog.js";
import { button, form, h, patch, submit } from "../ui/dom.js";
import { actionButton, buttonRow, inputField } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";

const REFRESH_MS = 1500;

/** @param {string} hint */
export const reasonField = (hint) =>
  inputField("Reason", { name: "reason", maxlength: 500, autocomplete: "off" }, hint);

/**
 * Opens a card. It says when each act is done, since some take effect only after the game in play.
 * @template T
 * @param {string} title @param {() => Promise<T>} load @param {(found: T, offer: Offer) => Child} draw
 */
export async function openCard(title, load, draw) {
  const body = h(".stacked.staff-card");
  const outcome = h("p.done", { role: "status" });
  let isAsking = false;
  let loads = 0;

  async function show() {
    const number = ++loads;
    const found = await load();
    if (number === loads && !isAsking) patch(body, draw(found, offer));
  }

  function showAgain() {
    isAsking = false;
    return show();
  }

  /** @type {Offer} */
  function offer(label, action, effect, fields = reasonField("For the record of what staff have done.")) {
    const perform = attempt(async (/** @type {Record<string, string>} */ values) => {
      await action(values);
      await showAgain();
      outcome.replaceChildren(`Done: ${label.toLowerCase()}.`);
    });
    return button(label, () => {
      isAsking = true;
      outcome.replaceChildren();
      const choices = buttonRow(actionButton("Back", showAgain), submit(`Yes, ${label.toLowerCase()}`));
      patch(body, form("stacked", perform, h("p", {}, effect), fields, choices));
      body.querySelector("input")?.focus();
    });
  }

  await show();
  const box = dialog(title, outcome, body);
  box.querySelector(".dialog-head button")?.replaceChildren("Done"); // "Close" means the table here
  const refreshing = setInterval(() => show().catch(ignoreRefusal), REFRESH_MS);
  box.addEventListener("close", () => clearInterval(refreshing));
}
