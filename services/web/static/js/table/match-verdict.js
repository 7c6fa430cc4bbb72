/**
 * Who won the match at a tournament's table.
 *
 * @typedef {object} MatchResult
 * @property {"knockout" | "swiss"} format
 * @property {{player: string, name: string}[]} players
 * @property {import("../types.js").Placing[]} placings Empty until the tournament has counted the match.
 * @property {string | null} decided_by
 * @property {boolean} cancelled
 */

/** @import { View } from "../types.js" */

import { me } from "../account/me.js";
import { poll } from "../browser/timers.js";
import { get, ignoreRefusal } from "../network/api.js";
import { listed } from "../ui/format.js";

const CHECK_MS = 500;

/** The latest match to have been found over, and its table. @type {{table: string, match: MatchResult} | null} */
let decided = null;

/**
 * Once the table has closed, asks for its match's result until the tournament has counted it.
 * @param {() => View} current @param {() => void} found @param {AbortSignal} signal
 */
export function followMatch(current, found, signal) {
  let isAsking = false;
  async function check() {
    const { id, status } = current();
    if (status !== "closed" || decided?.table === id || isAsking) return;
    isAsking = true;
    const reply = await get(`/v1/tables/${id}/games`, { limit: 1 }).catch(ignoreRefusal);
    isAsking = false;
    if (signal.aborted || !(reply?.match?.placings.length || reply?.match?.cancelled)) return;
    decided = { table: id, match: reply.match };
    found();
  }
  check();
  poll(CHECK_MS, signal, check);
}

/** How a closed table's match came out, in a sentence or two. @param {View} view */
export function matchVerdict(view) {
  if (decided?.table !== view.id) return "This match is over.";
  const { format, players, placings, decided_by } = decided.match;
  if (!placings.length) return "This match was called off, because its tournament was cancelled.";
  const ahead = placings.filter(({ points, eliminated }) => (format === "swiss" ? points > 0 : !eliminated));
  if (!ahead.length) return "Nobody won this match.";
  const names = players
    .filter(({ player }) => ahead.some((placing) => placing.player === player))
    .map(({ player, name }) => (player === me?.id ? "You" : name));
  const who = listed(names.toSorted((one, other) => +(other === "You") - +(one === "You")));
  if (decided_by === "seed") return `The match was drawn. ${who} went through, as the better seed.`;
  if (ahead.every(({ outcome }) => outcome === "drawn")) return `${who} drew this match.`;
  return `${who} won this match${ahead.every(({ outcome }) => outcome === "walkover") ? ", by a walkover" : ""}.`;
}
