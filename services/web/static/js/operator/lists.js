/** The panels that list things on the operator's page. */

/** @import { Child } from "../ui/dom.js" */

import { button, h } from "../ui/dom.js";
import { buttonRow, note } from "../ui/layout.js";

/** @param {string} title @param {...Child} content */
export const section = (title, ...content) =>
  h("section.panel", { "aria-label": title, "data-key": title }, h("h2", {}, title), content);

/** @param {Node[]} entries @param {string} ifNone */
export const entryList = (entries, ifNone) => (entries.length ? h("ul.entries", {}, entries) : note(ifNone));

/** @param {string} title @param {string} ifNone @param {Node[]} entries */
export const listing = (title, ifNone, entries) => section(title, entryList(entries, ifNone));

/** Remembers which page of a list is shown. */
export class Pager {
  /** The cursor of each page after the first, up to the one that is shown. @type {string[]} */
  #cursors = [];

  get cursor() {
    return this.#cursors.at(-1);
  }

  reset() {
    this.#cursors = [];
  }

  /** @param {string | null} next @param {() => unknown} redraw */
  buttons(next, redraw) {
    /** @param {string[]} cursors */
    const turnTo = (cursors) => async () => {
      this.#cursors = cursors;
      await redraw();
      scrollTo(0, 0);
    };
    return buttonRow(
      this.cursor && button("Previous", turnTo(this.#cursors.slice(0, -1))),
      next && button("Next", turnTo([...this.#cursors, next])),
    );
  }
}
