/** Tells a player that they timed out, were removed or lost their seat, since they may have been away. */

/** @import { LogRecord, View } from "../types.js" */

import { dialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { tell } from "../ui/toast.js";
import { seatFacts } from "./seat-facts.js";

/** @type {Record<string, string>} */
const SEAT_LOST = {
  timed_out: "Your time ran out too many times in a row, which counts as leaving.",
  idle: "You didn't move for a day.",
  unattended: "The table was left to time out.",
  kicked: "The host or an operator removed you from this table.",
};

/** @param {LogRecord[]} records @param {View} view The table before these records. */
export function tellOfTimeOuts(records, view) {
  const own = records.filter(({ data }) => view.you && data.seat === view.you.seat);
  const reason = own.find(({ type }) => type === "player_left")?.data.reason;
  const why = SEAT_LOST[reason];
  if (why && view.tournament) {
    const isAbsent = reason === "timed_out" && !seatFacts(view).hasMoved;
    const absence = "Your time ran out before your first move, so you are out of the tournament.";
    dialog("You have forfeited this match", h("p", {}, isAbsent ? absence : why));
  } else if (why) {
    dialog("You have lost your seat", h("p", {}, `${why} Your stack has gone back to your wallet.`));
  } else if (own.some(({ type }) => type === "turn_timed_out")) {
    tell("Your time ran out, so a move was made for you.");
  }
}
