/** The tab with the record of what the operator and moderators have done. */

import { actionButton, buttonRow } from "../ui/layout.js";
import { partialNote } from "../ui/partial.js";
import { actEntry } from "./acts.js";
import { showCorrections } from "./latest-corrections.js";
import { entryList, Pager, section } from "./lists.js";
import { managePlayer } from "./player-card.js";
import { ask } from "./session.js";

const pager = new Pager();

/** @param {() => unknown} redraw */
export async function recordTab(redraw) {
  /** @type {{items: import("./acts.js").Act[], next: string | null, partial?: boolean}} */
  const { items, next, partial } = await ask("operator/acts", { cursor: pager.cursor });
  return section(
    "What staff have done",
    partialNote(partial, "acts"),
    entryList(
      items.map((act) => actEntry(act, managePlayer)),
      "Neither you nor a moderator has done anything yet.",
    ),
    pager.buttons(next, redraw),
    buttonRow(actionButton("Latest corrections", showCorrections, { class: "quiet" })),
  );
}
