/**
 * What this browser saw of each table's log. A log that was rewritten afterwards can be perfectly
 * consistent, but it can't have these hashes.
 *
 * The oldest make way for new ones, but never those of a table whose history has changed.
 *
 * @typedef {import("../types.js").Head} Head
 * @typedef {Head & {game: number, receipt?: string, entropy?: string}} Seen With the service's signed
 *   `receipt` for it, or the `entropy` that this browser revealed on seeing it.
 */

import { fetchText } from "../api.js";
import { save } from "../download.js";
import { forBrowser } from "../storage.js";
import { knownKeys } from "./signatures.js";

const MOST_PER_TABLE = 400;
const MOST_IN_ALL = 4000; // about 1.5 MB

/** Oldest first. @param {string} table @returns {Seen[]} */
export function seenAt(table) {
  const kept = forBrowser.get(`receipts:${table}`) ?? [];
  // An earlier release kept one head for each game's number.
  return Array.isArray(kept) ? kept : Object.entries(kept).map(([game, head]) => ({ game: +game, ...head }));
}

/**
 * Adds to what is kept. Only a bare hash is ever replaced, and only by one whose chain covers it.
 * @param {string} table @param {Seen} seen @param {Head | null} [covered]
 */
export function keep(table, seen, covered) {
  const all = seenAt(table);
  const others = all.filter(
    (old) => old.hash !== seen.hash && (old.hash !== covered?.hash || old.receipt || old.entropy),
  );
  const kept = [...others, { ...seen, ...all.find((old) => old.hash === seen.hash) }];
  forBrowser.set(`receipts:${table}`, disputed().includes(table) ? kept : kept.slice(-MOST_PER_TABLE));
  if (seen.receipt || !all.length) makeRoom(table);
}

/** The tables whose history has changed. @returns {string[]} */
export const disputed = () => forBrowser.get("disputed") ?? [];

/** @param {string} table */
export const dispute = (table) => forBrowser.set("disputed", [...new Set([...disputed(), table])]);

/** Saves the table's log with the receipts in its header, for `croupier verify`. @param {string} table */
export async function downloadEvidence(table) {
  const log = await fetchText(`/v1/tables/${table}/export`, {}, null); // a spectator's, so it can be shared
  const end = log.indexOf("\n");
  const receipts = seenAt(table).flatMap(({ receipt }) => receipt ?? []);
  const header = { ...JSON.parse(log.slice(0, end)), receipts, keys: { keys: knownKeys() } };
  save(`croupier-${table}-evidence.jsonl`, JSON.stringify(header) + log.slice(end));
}

/** Forgets the tables that were seen longest ago. @param {string} table */
function makeRoom(table) {
  /** @type {string[]} */
  const tables = (forBrowser.get("receipts") ?? []).filter((/** @type {string} */ other) => other !== table);
  let room = MOST_IN_ALL - seenAt(table).length;
  const staying = tables.toReversed().filter((other) => {
    if (disputed().includes(other)) return true;
    room -= seenAt(other).length;
    if (room < 0) forBrowser.set(`receipts:${other}`, null);
    return room >= 0;
  });
  forBrowser.set("receipts", [...staying.toReversed(), table]);
}
