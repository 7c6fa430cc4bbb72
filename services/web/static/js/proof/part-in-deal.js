/** What a player is told of their entropy's part in a deal. */

/** @import { View } from "../types.js" */

import { evidence } from "../network/context.js";

export const LEFT_OUT = "Your reveal was left out of this deal: it came late, or the service dropped it.";

/** @param {View} view */
const sentAReveal = ({ id, game_number }) => evidence.seenAt(id, game_number).some(({ entropy }) => entropy);

/** Whether this browser sent a reveal for the latest deal, which was made without it. @param {View} view */
export const wasLeftOut = (view) => Boolean(view.you?.missed_reveal) && sentAReveal(view);

/** A sentence on whether this browser's entropy went into the latest deal. @param {View} view */
export function partInDeal(view) {
  if (wasLeftOut(view)) return LEFT_OUT;
  // What this browser revealed may have been for a lock that a restore cancelled.
  return view.you?.revealed && sentAReveal(view)
    ? "Your own entropy went into this deal, after it was locked."
    : "This deal has no entropy from this browser.";
}
