/**
 * The game in words, as the service tells it.
 *
 * @typedef {{type: string, text: string, at?: number}} Part
 * @typedef {{seq: number, kind: string, parts: Part[]}} Line
 */

import { lookOf } from "../games/looks.js";
import { get, ignoreRefusal } from "../network/api.js";
import { h } from "../ui/dom.js";
import { timeOfDay } from "../ui/format.js";
import { bdi, panel } from "../ui/layout.js";

export const RECENT_RECORDS = 200;
const LINES_SHOWN = 60;
const BOOKKEEPING = ["detail", "fairness"];

/** The commentary of a live table. */
export class Commentary {
  /** @type {Line[]} */
  #lines = [];
  /** The last record that has been told. */
  #through = 0;
  #view;
  #changed;

  /** @param {import("../types.js").View} view @param {() => void} changed */
  constructor(view, changed) {
    this.#view = view;
    this.#changed = changed;
  }

  /** Adds the story of a range of records. @param {Line[]} lines @param {number} after @param {number} through */
  add(lines, after, through) {
    if (after !== this.#through) this.#beginAt(after).catch(ignoreRefusal);
    this.#lines.push(...lines);
    this.#lines.splice(0, this.#lines.length - RECENT_RECORDS);
    this.#through = through;
  }

  /** Fetches the story again, under the players' present names. */
  retell() {
    this.#beginAt(this.#through).catch(ignoreRefusal);
  }

  /** Fetches what came before the socket's first record. @param {number} seq */
  async #beginAt(seq) {
    /** @type {Line[]} */
    const lines = [];
    this.#lines = lines;
    const after = Math.max(0, seq - RECENT_RECORDS);
    const { items } = await get(`/v1/tables/${this.#view.id}/story`, { after, limit: seq - after });
    lines.unshift(...items);
    this.#changed();
  }

  panel() {
    return commentaryPanel(this.#view.game, this.#lines);
  }
}

/** @param {string} game @param {Line[]} lines */
export function commentaryPanel(game, lines) {
  const told = lines.filter(({ kind }) => !BOOKKEEPING.includes(kind)).slice(-LINES_SHOWN);
  const items = told.map(({ seq, kind, parts }) =>
    h(
      `li.told-${kind}`,
      { "data-key": seq },
      parts.map((part) => worded(game, part)),
    ),
  );
  return panel(
    "Commentary",
    h(".commentary", { role: "log", "aria-label": "Commentary", tabindex: 0 }, h("ol", {}, items)),
  );
}

/** @param {string} game @param {Part} part */
function worded(game, { type, text, at }) {
  if (type === "player") return bdi(text);
  if (type === "card") return lookOf(game).smallCard(text);
  return at === undefined ? text : timeOfDay(at);
}
