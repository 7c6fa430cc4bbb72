/** The rules in force at a table. */

/** @import { View } from "../types.js" */

import { offerOf } from "../games/looks.js";
import { h } from "../ui/dom.js";
import { duration, isk, listed, number, titled } from "../ui/format.js";
import { panel } from "../ui/layout.js";

/** Each option's title, and its value in words. @param {string} game @param {Record<string, any>} options @returns {[string, string][]} */
export const optionsInWords = (game, options) =>
  Object.entries(offerOf(game)?.options.properties ?? {})
    .filter(([name]) => name in options)
    .map(([name, { title }]) => [title ?? titled(name), worded(options[name])]);

/**
 * The options that aren't at their defaults, each as a phrase.
 * @param {string} game @param {Record<string, any>} options
 */
export function unusualOptions(game, options) {
  const usual = offerOf(game)?.options.properties ?? {};
  const changed = Object.entries(options).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(usual[name]?.default),
  );
  return optionsInWords(game, Object.fromEntries(changed)).map(([name, value]) => `${name}: ${value}`);
}

/** @param {any} value @returns {string} */
function worded(value) {
  if (typeof value === "boolean") return value ? "on" : "off";
  if (typeof value === "number") return number(value);
  if (typeof value === "string") return titled(value);
  const items = Object.values(value ?? []);
  const isDeck = Array.isArray(value) && items.some((item) => item?.constructor === Object);
  return isDeck ? `a home-made deck of ${items.length}` : listed(items.map(worded)) || "none";
}

/** @param {View} view */
export function termsPanel(view) {
  const terms = [
    ["Each game costs", !view.tournament && isk(view.entry_fee)],
    ["ISK here", view.tournament && "is only for the score"],
    ["Rated", view.rated && "yes, and leaving loses"],
    ...optionsInWords(view.game, view.options),
    ["Time for a move", view.turn_ms === null ? "no clock" : duration(view.turn_ms)],
    ["Time bank", view.turn_ms !== null && view.bank_ms > 0 && duration(view.bank_ms)],
    ["Time-outs that lose a seat", view.turn_ms !== null && `${number(view.max_timeouts)} in a row`],
    ["Largest buy-in", view.max_buy_in && isk(view.max_buy_in)],
    ["Games", view.games && number(view.games)],
    ["Next game", view.rematch === "ask" ? "if you ask for it" : "dealt by itself"],
  ];
  const rows = terms.map(([name, value]) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return panel("Rules in force", h("dl.terms", {}, rows));
}
