/**
 * Lists of tables to join, watch or return to.
 *
 * @typedef {import("../types.js").View} View
 * @typedef {import("../types.js").GameOffer} GameOffer
 */

import { get } from "../api.js";
import { h } from "../dom.js";
import { isk, titled } from "../format.js";

/** @param {number} pages */
export async function listedTables(pages) {
  /** @type {View[]} */
  const tables = [];
  let cursor = "";
  for (let page = 0; page < pages && cursor !== null; page++) {
    const { items, next } = await get("/v1/tables", { cursor, limit: 20 });
    tables.push(...items);
    cursor = next;
  }
  return { tables, more: cursor !== null };
}

/**
 * @param {string} title @param {View[]} tables @param {GameOffer[]} offers
 * @param {import("../dom.js").Child} [more]
 */
export function tableList(title, tables, offers, more) {
  const rows = tables.map((view) => {
    const verb = view.you ? "Return" : view.seats.length < view.max_seats ? "Join" : "Watch";
    const facts = [
      offers.find((game) => game.id === view.game)?.name,
      `${view.seats.length} of ${view.max_seats} seats`,
      titled(view.status),
      view.escrow && `${isk(view.escrow)} in Escrow`,
    ];
    return h(
      "li",
      { "data-key": view.id },
      h("div", {}, h("bdi.title", {}, view.name), h("span.muted", {}, facts.filter(Boolean).join(" · "))),
      h("a.button", { href: `#/table/${view.id}`, "aria-label": `${verb}: ${view.name}` }, verb),
    );
  });
  const empty = h("p.muted", {}, "None just now. Make one, and send a friend its link.");
  return h(
    "section.panel",
    { "data-key": title },
    h("h2", {}, title),
    rows.length ? h("ul.listing", {}, rows) : empty,
    more,
  );
}
