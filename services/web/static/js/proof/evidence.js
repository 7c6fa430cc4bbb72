/**
 * Stores the hashes and receipts that this browser saw of each table's log, to detect a later rewrite.
 *
 * Each has a key of its own, so that no tab overwrites another's. The oldest are deleted to make room, except
 * those of a table whose history has changed.
 *
 * @typedef {Head & {game: number, at?: number, receipt?: string, entropy?: string}} Seen With the service's
 *   signed `receipt` for it, or for a lock the `entropy` that this browser then revealed.
 */

/** @import { Head } from "../types.js" */

import { save } from "../browser/download.js";
import { forBrowser, keepNewest } from "../browser/storage.js";
import { fetchText, SPECTATOR } from "../network/api.js";
import { knownKeys } from "./signatures.js";

const MOST = 4000; // about 2 MB

/** @param {string} table @param {Seen} seen */
const keyOf = (table, { game, hash, receipt, entropy }) =>
  `seen:${table}:${game}:${hash}${receipt ? ":signed" : ""}${entropy ? ":revealed" : ""}`;

/**
 * What was seen at a table, or in one of its games, oldest first.
 * @param {string} table @param {number} [game] @returns {Seen[]}
 */
export function seenAt(table, game) {
  // An earlier release kept one head for each game's number.
  const heads = Object.entries(forBrowser.get(`receipts:${table}`) ?? {});
  /** @type {Seen[]} */
  const all = [
    ...heads.flatMap(([number, head]) => (game && game !== +number ? [] : { game: +number, ...head })),
    ...forBrowser.keys(`seen:${table}:${game ? `${game}:` : ""}`).flatMap((key) => forBrowser.get(key) ?? []),
  ];
  return all.sort((one, other) => (one.at ?? 0) - (other.at ?? 0));
}

/** @param {string} table @param {Seen} seen @param {Seen | null} [covered] An earlier hash that this one replaces. */
export function keep(table, seen, covered) {
  const key = keyOf(table, seen);
  if (!forBrowser.get(key)) forBrowser.set(key, { ...seen, at: Date.now() });
  if (covered && keyOf(table, covered) !== key) forBrowser.set(keyOf(table, covered), null);
  if (seen.receipt) {
    keepNewest(
      forBrowser.keys("seen:").filter((other) => !isDisputed(other.split(":")[1])),
      MOST,
    );
  }
}

/** Whether the table's history has changed. @param {string} table */
export const isDisputed = (table) => Boolean(forBrowser.get(`disputed:${table}`));

/** @param {string} table */
export const dispute = (table) => forBrowser.set(`disputed:${table}`, true);

/** Saves the table's log with what was seen in its header, for `croupier verify`. @param {string} table */
export async function downloadEvidence(table) {
  const seen = seenAt(table); // first, so that none of it is newer than the log
  const log = await fetchText(`/v1/tables/${table}/export`, {}, SPECTATOR); // a spectator's, so it can be shared
  const end = log.indexOf("\n");
  const header = {
    ...JSON.parse(log.slice(0, end)),
    receipts: seen.flatMap(({ receipt }) => receipt ?? []),
    hashes: seen.flatMap(({ seq, hash, receipt }) => (receipt ? [] : { seq, hash })),
    keys: { keys: knownKeys() },
  };
  save(`croupier-${table}-evidence.jsonl`, JSON.stringify(header) + log.slice(end));
}
