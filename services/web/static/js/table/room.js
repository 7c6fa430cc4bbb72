/**
 * The layout of a table, live or replayed. Its heading, felt and action bar fill the screen.
 */

/** @import { Child } from "../ui/dom.js" */

import { lookOf } from "../games/looks.js";
import { h } from "../ui/dom.js";
import { bdi, buttonRow, note } from "../ui/layout.js";

/**
 * A table's name, and links to its rules. They open in a new tab, since the game goes on.
 * @param {import("../types.js").View} view @param {string} subtitle @param {...Child} more
 */
export function heading(view, subtitle, ...more) {
  const links = lookOf(view.game).links ?? [];
  return h(
    ".table-head",
    {},
    h("div", {}, h("h1", {}, bdi(view.name)), note(subtitle)),
    buttonRow(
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
