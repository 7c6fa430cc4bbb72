/**
 * The list of the corrections that have been made, which it finds by reading the journal backwards.
 *
 * @typedef {{type: string, position: number, at: number, reason: string, player?: string | null,
 *   amount?: number, table?: string | null, game?: number | null}} Entry
 */

import { dialog } from "../ui/dialog.js";
import { h, patch } from "../ui/dom.js";
import { isk, moment, number } from "../ui/format.js";
import { actionButton, bdi, buttonRow, note } from "../ui/layout.js";
import { ask } from "./session.js";

const ENTRIES_A_STEP = 1000;
const CORRECTIONS = ["adjustment", "annulment"];

export async function showCorrections() {
  /** @type {{size: number}} */
  const { size } = await ask("journal", { after: Number.MAX_SAFE_INTEGER });
  const list = h("ul.entries");
  const footing = h("div");
  let unread = size;

  async function readFurtherBack() {
    const limit = Math.min(ENTRIES_A_STEP, unread);
    /** @type {{items: Entry[]}} */
    const { items } = limit ? await ask("journal", { after: unread - limit - 1, limit }) : { items: [] };
    if (items.length < limit) list.append(h("li.entry", {}, "Some of the journal's entries can't be read."));
    for (const entry of items.reverse()) if (CORRECTIONS.includes(entry.type)) list.append(await row(entry));
    unread -= limit;
    const searched = unread ? `the journal's latest ${number(size - unread)} entries` : "the whole journal";
    patch(footing, [
      note(`There is no ${list.children.length ? "other " : ""}correction in ${searched}.`),
      unread > 0 && buttonRow(actionButton("Look further back", readFurtherBack)),
    ]);
  }

  await readFurtherBack();
  dialog("Latest corrections", list, footing);
}

/** @param {Entry} entry */
async function row(entry) {
  const why = h("span.muted", {}, `${moment(entry.at)} · `, bdi(entry.reason));
  return h("li.entry", {}, h("div", {}, h("span", {}, await deed(entry)), why));
}

/** @param {Entry} entry */
async function deed({ type, player, amount = 0, table, game }) {
  if (!player)
    return ["Annulled ", h("a", { href: `/#/replay/${table}/${game}` }, `game ${game} of a table`)];
  const { name } = await ask(`players/${player}`);
  const link = h("a", { href: `/#/player/${player}` }, bdi(name));
  if (type === "annulment") return ["Annulled all the games of ", link];
  return [amount < 0 ? `Took ${isk(-amount)} from ` : `Added ${isk(amount)} to the wallet of `, link];
}
