/** The tournaments that are open, running or lately finished. */

import { guestName } from "../account/me.js";
import { poll } from "../browser/timers.js";
import { ignoreRefusal } from "../network/api.js";
import { currentTournaments, tournamentList } from "../tournament/listing.js";
import { h } from "../ui/dom.js";
import { partialNote } from "../ui/partial.js";

const REFRESH_MS = 5000;

/** @param {import("../types.js").Visit} visit */
export async function tournamentsPage({ signal, draw }) {
  async function redraw() {
    const { tournaments, isPartial } = await currentTournaments();
    draw("Tournaments", [
      h("h1", {}, "Play for a prize"),
      h("p.lede", {}, "Enter a knockout or a Swiss, or hold your own. The entry fees make the prizes."),
      partialNote(isPartial, "tournaments"),
      tournamentList(tournaments, () => guestName),
    ]);
  }

  await redraw();
  poll(REFRESH_MS, signal, () => redraw().catch(ignoreRefusal));
}
