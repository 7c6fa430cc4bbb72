/**
 * Facts about the player's seat that a table's view lacks, and that decide what leaving would do. They come from
 * the table's log and from its tournament.
 *
 * @typedef {object} SeatFacts
 * @property {number} through The log has been read up to this record.
 * @property {boolean} hasMoved Whether the player has moved. It is known only at a tournament's table.
 * @property {{seq: number, reason: string}} [departure] Why the seat was last given up.
 * @property {"knockout" | "swiss"} [format] The format of the table's tournament.
 */

/** @import { LogRecord, View } from "../types.js" */

import { me } from "../account/me.js";
import { get } from "../network/api.js";
import { ownSeat } from "./seating.js";

/** By player and table. @type {Map<string, SeatFacts>} */
const known = new Map();

/** What is known so far. @param {View} view */
export function seatFacts({ id }) {
  const key = `${me?.id} ${id}`;
  const facts = known.get(key) ?? { through: 0, hasMoved: false };
  known.set(key, facts);
  return facts;
}

/** Whether the player was removed, and may play on until the game ends. @param {View} view */
export const isRemoved = (view) =>
  Boolean(ownSeat(view)?.leaving) && seatFacts(view).departure?.reason === "kicked";

/** @param {View} view @param {LogRecord[]} records */
export function noteSeatFacts(view, records) {
  if (!view.you) return;
  const facts = seatFacts(view);
  for (const { seq, type, data } of records) {
    if (seq === facts.through + 1) facts.through = seq;
    if (data.seat !== view.you.seat) continue;
    if (type === "turn_taken") facts.hasMoved = true;
    if (type === "seat_held" && seq > (facts.departure?.seq ?? 0))
      facts.departure = { seq, reason: data.reason };
  }
}

/** Fetches the facts that matter at this table and aren't known yet. Resolves to whether there were any. @param {View} view */
export async function readSeatFacts(view) {
  const [mine, facts] = [ownSeat(view), seatFacts(view)];
  if (!mine) return false;
  const before = JSON.stringify(facts);
  if (view.tournament) facts.format ??= (await get(`/v1/tournaments/${view.tournament}`)).format;
  // A seat is held only until its game is settled, so earlier games can't say why.
  else facts.through = Math.max(facts.through, view.last_result?.last_seq ?? 0);
  while (facts.through < view.seq && (mine.leaving || (view.tournament && !facts.hasMoved))) {
    const { items } = await get(`/v1/tables/${view.id}/events`, { after: facts.through });
    if (!items.length) break;
    noteSeatFacts(view, items);
    facts.through = Math.max(facts.through, items.at(-1).seq);
  }
  return JSON.stringify(facts) !== before;
}
