/** Telling a player how much of their wallet a seat will take, before they agree to it. */

/** @import { Child } from "../ui/dom.js" */

import { ensureSignedIn, me } from "../account/me.js";
import { Refusal } from "../network/api.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { isk, number } from "../ui/format.js";

/** @typedef {Record<string, string>} Values */

/** An amount beside the wallet that pays it, as in "all 9,900 ISK in your wallet". @param {number} amount */
export function fromWallet(amount) {
  if (!me) return `${isk(amount)} from your wallet`;
  if (amount > me.balance) return `${isk(amount)}, but your wallet has only ${number(me.balance)}`;
  if (amount === me.balance) return `all ${isk(amount)} in your wallet`;
  return `${isk(amount)} of the ${number(me.balance)} in your wallet`;
}

/**
 * Opens a dialog whose answer leads to a seat. A sentence above its button follows the form and the wallet.
 * A visitor is registered first. If the buy-in turns out not to be the one shown, the dialog asks again.
 * @param {{title: string, about?: Child, fields: Child, verb: string}} question
 * @param {{amount: (values: Values) => number, words: (amount: number, values: Values) => string}} buyIn
 * @param {(values: Values, box: HTMLDialogElement, player: import("../types.js").Me) => unknown} accept
 */
export function askWithBuyIn(question, buyIn, accept) {
  const fields = h(".stacked", {}, question.fields);
  const sentence = h("p.buy-in", { role: "status" });
  let shown = 0;

  function redraw() {
    const form = fields.closest("form") ?? undefined;
    const values = /** @type {Values} */ (Object.fromEntries(new FormData(form)));
    shown = buyIn.amount(values);
    const words = buyIn.words(shown, values);
    if (words !== sentence.textContent) sentence.textContent = words;
  }

  ask({ ...question, fields }, async (values, box) => {
    const agreed = shown;
    const player = await ensureSignedIn(values.player ?? "");
    if (buyIn.amount(values) === agreed) return accept(values, box, player);
    const detail = `Your wallet has ${isk(player.balance)}, which changes the amount. Press again if you agree.`;
    throw new Refusal({ code: "buy_in_changed", detail });
  });
  const box = fields.closest("dialog");
  box?.querySelector(".dialog-foot")?.prepend(sentence);
  box?.addEventListener("close", () => removeEventListener("account", redraw));
  fields.addEventListener("input", redraw);
  addEventListener("account", redraw);
  redraw();
}
