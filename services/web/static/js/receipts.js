/**
 * The hashes that this browser has seen, one for each game. A log that was rewritten afterwards can be
 * perfectly consistent, but it can't have these.
 *
 * @typedef {import("./types.js").Head} Head
 */

import { forBrowser } from "./storage.js";

const GAMES_PER_TABLE = 200;
const TABLES = 100;

/** @param {string} table @returns {Record<number, Head>} */
export const receiptsFor = (table) => forBrowser.get(`receipts:${table}`) ?? {};

/** @param {import("./types.js").View} view @param {import("./types.js").LogRecord[]} records */
export function keepReceipts(view, records) {
  const kept = receiptsFor(view.id);
  if (!Object.keys(kept).length) remember(view.id);
  if (view.status === "playing" || view.status === "settling") {
    kept[view.game_number] = { seq: view.seq, hash: view.hash };
  }
  for (const { type, data, seq, hash } of records) {
    if (type === "game_settled") kept[data.number] = { seq, hash };
  }
  forBrowser.set(`receipts:${view.id}`, Object.fromEntries(Object.entries(kept).slice(-GAMES_PER_TABLE)));
}

/** Makes room by forgetting the oldest tables. @param {string} table */
function remember(table) {
  const tables = [...new Set([...(forBrowser.get("receipts") ?? []), table])];
  for (const old of tables.slice(0, -TABLES)) forBrowser.set(`receipts:${old}`, null);
  forBrowser.set("receipts", tables.slice(-TABLES));
}
