/** Tells a player that they timed out or lost their seat, since they may have been away. */

import { dialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { tell } from "../ui/toast.js";

/** @type {Record<string, string>} */
const SEAT_LOST = {
  timed_out: "Your time ran out too many times in a row, which counts as leaving.",
  idle: "You didn't move for a day.",
  unattended: "The table was left to time out.",
  kicked: "The host or an operator removed you from this table.",
};

/**
 * @param {import("../types.js").LogRecord[]} records
 * @param {number | undefined} seat The player's, before these records.
 */
export function tellOfTimeOuts(records, seat) {
  const own = records.filter(({ data }) => seat !== undefined && data.seat === seat);
  const why = SEAT_LOST[own.find(({ type }) => type === "player_left")?.data.reason];
  if (why) dialog("You have lost your seat", h("p", {}, `${why} Your stack has gone back to your wallet.`));
  else if (own.some(({ type }) => type === "turn_timed_out"))
    tell("Your time ran out, so a move was made for you.");
}
