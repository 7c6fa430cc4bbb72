/** Finds a player by part of a name, and a table or a tournament by its link or the start of its id. */

/** @import { Outline } from "./table-card.js" */

import { dialog } from "../ui/dialog.js";
import { field, form, h, submit } from "../ui/dom.js";
import { actionButton, bdi, note } from "../ui/layout.js";
import { attempt, tell } from "../ui/toast.js";
import { memberEntry } from "./members.js";
import { managePlayer } from "./player-card.js";
import { ask, isOperator } from "./session.js";
import { about, manageTable } from "./table-card.js";

export function finder() {
  const input = h("input", { name: "wanted", required: true, autocomplete: "off", maxlength: 200 });
  const label = "A player's name or part of it, or a table's link or id";
  return h(
    "section.panel",
    { "aria-label": "Find", "data-key": "find" },
    form("finder.inline", attempt(find), field(label, input), submit("Find", "plain")),
  );
}

/** @param {Record<string, string>} values */
async function find({ wanted: typed = "" }) {
  const wanted = typed.trim();
  const whole = wanted.match(/(?:^|\/)([0-9a-f]{24})(?:$|[/?])/)?.[1];
  if (whole) return manageTable(whole);
  const isPrefix = isOperator() && /^[0-9a-f]{8,23}$/.test(wanted);
  if (isPrefix) {
    /** @type {{tables: Outline[], tournaments: string[]}} */
    const { tables, tournaments } = await ask("operator/search", { prefix: wanted });
    const [only] = tables;
    if (only && !only.fault && tables.length + tournaments.length === 1) return manageTable(only.id);
    const entries = [
      ...tables.map((table) => tableEntry(table, table.id)),
      ...tournaments.map(tournamentEntry),
    ];
    if (entries.length) return dialog("Found", h("ul.entries", {}, entries));
  }
  /** @type {{items: import("./player-card.js").Standing[], next: string | null}} */
  const { items, next } = await ask("operator/members", { search: wanted });
  if (items.length > 1) {
    const more = next && note("There are more. Type more of the name, or look under Members.");
    return dialog("Found", h("ul.entries", {}, items.map(memberEntry)), more);
  }
  const player = items[0]?.id ?? wanted.match(/(?:^|\/)([0-9a-f]{16})$/)?.[1];
  if (player) return managePlayer(player);
  tell(isPrefix ? "No id starts so, and nobody's name has that in it." : "Nobody's name has that in it.");
}

/** @param {string} id */
const tournamentEntry = (id) =>
  h("li.entry", {}, h("a", { href: `/#/tournament/${id}` }, `Tournament ${id}`));

/** @param {Outline} table @param {string} why */
export const tableEntry = (table, why) =>
  h(
    "li.entry",
    { "data-key": table.id },
    h("div", {}, bdi(table.name ?? table.id), h("span", {}, why), h("span.muted", {}, about(table))),
    !table.fault && actionButton("Manage", () => manageTable(table.id)),
  );
