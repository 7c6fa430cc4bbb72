/**
 * Stores the hashes and receipts that this device saw of each table's log, to detect a later rewrite.
 *
 * Each has a key of its own, so that no tab overwrites another's. The oldest are deleted to make room, except
 * those of a table whose history has changed.
 *
 * @typedef {Head & {game: number, at?: number, receipt?: string, entropy?: string}} Seen With the service's
 *   signed `receipt` for it, or for a lock the `entropy` that this device then revealed.
 */

/** @import { Api } from "../network/api.js" */
/** @import { JsonStore } from "../storage.js" */
/** @import { Head } from "../types.js" */
/** @import { Keys } from "./signatures.js" */

import { SPECTATOR } from "../network/api.js";

const MOST = 4000; // about 2 MB

/** @param {string} table @param {Seen} seen */
const keyOf = (table, { game, hash, receipt, entropy }) =>
  `seen:${table}:${game}:${hash}${receipt ? ":signed" : ""}${entropy ? ":revealed" : ""}`;

export class Evidence {
  #api;
  #store;
  #keys;

  /** @param {Api} api @param {JsonStore} store @param {Keys} keys */
  constructor(api, store, keys) {
    this.#api = api;
    this.#store = store;
    this.#keys = keys;
  }

  /**
   * What was seen at a table, or in one of its games, oldest first.
   * @param {string} table @param {number} [game] @returns {Seen[]}
   */
  seenAt(table, game) {
    const store = this.#store;
    // An earlier release kept one head for each game's number.
    const heads = Object.entries(store.get(`receipts:${table}`) ?? {});
    /** @type {Seen[]} */
    const all = [
      ...heads.flatMap(([number, head]) => (game && game !== +number ? [] : { game: +number, ...head })),
      ...store.keys(`seen:${table}:${game ? `${game}:` : ""}`).flatMap((key) => store.get(key) ?? []),
    ];
    return all.sort((one, other) => (one.at ?? 0) - (other.at ?? 0));
  }

  /** @param {string} table @param {Seen} seen @param {Seen | null} [covered] An earlier hash that this one replaces. */
  keep(table, seen, covered) {
    const [store, key] = [this.#store, keyOf(table, seen)];
    if (!store.get(key)) store.set(key, { ...seen, at: Date.now() });
    if (covered && keyOf(table, covered) !== key) store.set(keyOf(table, covered), null);
    if (seen.receipt) {
      const undisputed = store.keys("seen:").filter((other) => !this.isDisputed(other.split(":")[1]));
      store.keepNewest(undisputed, MOST);
    }
  }

  /** Whether the table's history has changed. @param {string} table */
  isDisputed(table) {
    return Boolean(this.#store.get(`disputed:${table}`));
  }

  /** @param {string} table */
  dispute(table) {
    this.#store.set(`disputed:${table}`, true);
  }

  /** The table's log with what was seen in its header, for `croupier verify`. @param {string} table */
  async file(table) {
    const seen = this.seenAt(table); // first, so that none of it is newer than the log
    const log = await this.#api.text(`/v1/tables/${table}/export`, {}, SPECTATOR); // so that it can be shared
    const end = log.indexOf("\n");
    const header = {
      ...JSON.parse(log.slice(0, end)),
      receipts: seen.flatMap(({ receipt }) => receipt ?? []),
      hashes: seen.flatMap(({ seq, hash, receipt }) => (receipt ? [] : { seq, hash })),
      keys: { keys: this.#keys.known },
    };
    return JSON.stringify(header) + log.slice(end);
  }
}
