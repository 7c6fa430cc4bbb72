/**
 * What surrounds the felt, live or replayed.
 *
 * @typedef {import("../dom.js").Child} Child
 */

import { h } from "../dom.js";
import { lookOf } from "../games/looks.js";

/**
 * A table's name, with its rules a click away. They open beside the game, which doesn't wait.
 * @param {import("../types.js").View} view @param {string} subtitle @param {...Child} more
 */
export function heading(view, subtitle, ...more) {
  const links = lookOf(view.game).links ?? [];
  return h(
    ".table-head",
    {},
    h("div", {}, h("h1", {}, h("bdi", {}, view.name)), h("p.muted", {}, subtitle)),
    h(
      ".row",
      {},
      links.map(({ href, text }) => h("a.button.quiet", { href, target: "_blank" }, text)),
      more,
    ),
  );
}

/** @param {Child} play @param {Child} panels */
export const room = (play, panels) => h(".room", {}, h(".play", {}, play), h(".sidebar", {}, panels));
