/** A matter is something that a table's players are asked to agree on, such as a proposal or a pause. */

/** @import { View } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */

import { h } from "../ui/dom.js";
import { bdi } from "../ui/layout.js";

/** One row of a `ul.matters`. @param {string | number} key @param {Child} what @param {Child} standing @param {Child} buttons */
export const matter = (key, what, standing, buttons) =>
  h(
    "li",
    { "data-key": key },
    h("div", {}, h("p", {}, what), h("p.muted", {}, standing)),
    h(".answers", {}, buttons),
  );

/** The players at these seats, as in "you and Bob". @param {View} view @param {number[]} seats @returns {Child} */
export function sitters(view, seats) {
  const names = seats.map((number) =>
    number === view.you?.seat
      ? "you"
      : (view.seats.find(({ seat }) => seat === number)?.name ?? "a player who has left"),
  );
  return new Intl.ListFormat("en")
    .formatToParts(names)
    .map(({ type, value }) => (type === "element" ? bdi(value) : value));
}
