/** A player's statement, as the operator reads it. */

import { loadOffers } from "../games/looks.js";
import { readOn, statementRows } from "../pages/statement.js";
import { dialog } from "../ui/dialog.js";
import { h, patch } from "../ui/dom.js";
import { isk } from "../ui/format.js";
import { actionButton, bdi } from "../ui/layout.js";
import { ask } from "./session.js";

/** @param {string} player @param {string} name */
export async function showStatement(player, name) {
  const body = h("div");

  /** @param {import("../pages/statement.js").Statement} [shown] */
  async function load(shown) {
    const statement = await readOn((query) => ask(`players/${player}/statement`, query), {}, shown);
    const { holdings, next } = statement;
    patch(body, [
      h(
        "p",
        {},
        bdi(name),
        holdings && ` has ${isk(holdings.total)}, of which ${isk(holdings.wallet)} is in the wallet.`,
      ),
      h("ul.listing.ledger", {}, statementRows(statement)),
      next && actionButton("Show older lines", () => load(statement)),
    ]);
  }

  await loadOffers(); // for the games' names
  await load();
  dialog("Statement", body);
}
