/**
 * The one layout of a table, live or replayed: its heading, the felt and the bar fill the screen, and never move.
 *
 * @typedef {import("../ui/dom.js").Child} Child
 */

import { lookOf } from "../games/looks.js";
import { h } from "../ui/dom.js";

/**
 * A table's name, with its rules a click away. They open beside the game, which doesn't wait.
 * @param {import("../types.js").View} view @param {string} subtitle @param {...Child} more
 */
export function heading(view, subtitle, ...more) {
  const links = lookOf(view.game).links ?? [];
  return h(
    ".table-head",
    {},
    h("a.home", { href: "#/", "aria-label": "Back to the lobby" }, "‹"),
    h("div", {}, h("h1", {}, h("bdi", {}, view.name)), h("p.muted", {}, subtitle)),
    h(
      ".row",
      {},
      links.map(({ href, text }, place) =>
        h("a.button.quiet", { href, target: "_blank", class: place > 0 && "spare" }, text),
      ),
      more,
    ),
  );
}

/** @param {Child} head @param {Child} felt @param {Child} bar @param {Child} panels */
export const room = (head, felt, bar, panels) =>
  h(".room", {}, h(".play", {}, head, felt, bar), h(".sidebar", {}, panels));
