/**
 * Parts of the felt or a result whose facts aren't in the table's view, such as ratings. Each is drawn with
 * what is known so far, and fills itself in when the reply comes.
 *
 * @typedef {object} Lookup
 * @property {string} key Names the reply. Parts with one key share one request.
 * @property {() => Promise<any>} load
 * @property {(reply: any) => boolean} isFinal Until it is, the request is repeated at growing intervals.
 */

/** @import { Child } from "../ui/dom.js" */

import { sleep } from "../browser/timers.js";
import { ignoreRefusal } from "../network/api.js";
import { h, patch } from "../ui/dom.js";

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 15_000;
const LOOKUPS_KEPT = 50;

/** @typedef {{reply?: any, drawers: Map<string, (reply: any) => Child>}} Entry */

/** By key, oldest first. @type {Map<string, Entry>} */
const entries = new Map();

/**
 * @param {string} tag As for `h`. Parts with the same lookup and tag must draw the same.
 * @param {Lookup} lookup @param {(reply: any) => Child} draw It gets `undefined` until there is a reply.
 */
export function latePart(tag, lookup, draw) {
  const entry = entries.get(lookup.key) ?? begin(lookup);
  entry.drawers.set(tag, draw);
  return h(tag, { "data-lookup": lookup.key, "data-part": tag }, draw(entry.reply));
}

/** @param {Lookup} lookup */
function begin(lookup) {
  /** @type {Entry} */
  const entry = { drawers: new Map() };
  entries.set(lookup.key, entry);
  for (const key of [...entries.keys()].slice(0, -LOOKUPS_KEPT)) entries.delete(key);
  follow(lookup, entry);
  return entry;
}

/** Asks until the reply is final, or no part on the page needs it. @param {Lookup} lookup @param {Entry} entry */
async function follow({ key, load, isFinal }, entry) {
  const parts = () => document.querySelectorAll(`[data-lookup="${CSS.escape(key)}"]`);
  for (let waitMs = FIRST_WAIT_MS; entries.get(key) === entry; waitMs *= 1.5) {
    entry.reply = (await load().catch(ignoreRefusal)) ?? entry.reply;
    for (const part of parts())
      patch(part, entry.drawers.get(part.getAttribute("data-part") ?? "")?.(entry.reply));
    if (entry.reply && isFinal(entry.reply)) return;
    await sleep(Math.min(waitMs, LONGEST_WAIT_MS));
    if (!parts().length && entries.get(key) === entry) entries.delete(key);
  }
}

addEventListener("hashchange", () => entries.clear());
