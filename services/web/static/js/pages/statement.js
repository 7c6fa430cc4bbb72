/**
 * @typedef {object} Item
 * @property {number} at
 * @property {string} kind
 * @property {number} amount
 * @property {string} reason
 * @property {string | null} table
 * @property {number | null} game
 * @property {string | null} game_id
 * @property {string} [tournament]
 */

import { me } from "../account/me.js";
import { gameOffers, get, Refusal } from "../network/api.js";
import { dayFilter } from "../ui/day-filter.js";
import { h } from "../ui/dom.js";
import { isk, moment, signed } from "../ui/format.js";
import { withGaps } from "../ui/gaps.js";
import { actionButton, bdi, listItem, note } from "../ui/layout.js";

/** @type {Record<string, string>} */
const GRANTS = {
  welcome: "Welcome grant",
  daily: "Daily grant",
  operator: "Grant from the operator",
  shortfall: "Grant to cover a correction that your wallet couldn't pay",
};

/** All that the player has gained and lost. @param {import("../types.js").Visit} visit */
export async function statementPage({ draw }) {
  if (!me) throw new Refusal({ code: "unauthorized", detail: "A statement begins with your first game." });
  const { id, balance, tables } = me;
  const names = new Map((await gameOffers()).map((offer) => [offer.id, offer.name]));
  /** @type {Item[]} */
  let items = [];
  /** @type {import("../types.js").Gap[]} */
  let gaps = [];
  const days = dayFilter("/v1/me/statement", `croupier-${id}-statement.csv`, load);

  /** @param {string} [cursor] */
  async function load(cursor) {
    let page = await get("/v1/me/statement", { ...days.span, cursor });
    while (page.next && !page.items.length && !page.lost)
      page = await get("/v1/me/statement", { ...days.span, cursor: page.next });
    items = cursor ? [...items, ...page.items] : page.items;
    gaps = [...(cursor ? gaps : []), ...(page.lost ?? [])];
    const rows = withGaps(
      items.map((item, place) => [item.at, row(item, place, names)]),
      gaps,
    );
    const total = items.reduce((sum, { amount }) => sum + amount, 0);
    const isWhole = !page.next && !days.span.since && !gaps.length;
    draw("Statement", [
      h("h1", {}, "Your statement"),
      h(
        "section.panel",
        { "aria-label": "Gains and losses" },
        h(".inline", {}, days.controls()),
        h(
          "p",
          {},
          `${isWhole ? "In all" : "The lines shown"}: ${signed(total)} ISK. Your wallet holds ${isk(balance)}.`,
          tables.length > 0 && " What you have at tables isn't in your wallet.",
          gaps.length > 0 && " Some lines can't be shown, but your wallet is unaffected.",
        ),
        rows.length ? h("ul.listing", {}, rows) : note("Nothing was gained or lost."),
        page.next && actionButton("Show older lines", () => load(page.next)),
      ),
    ]);
  }

  await load();
}

/** @param {Item} item @param {number} place @param {Map<string | null, string>} names Of games. */
function row({ at, kind, amount, reason, table, game, game_id, tournament }, place, names) {
  const title = {
    grant: GRANTS[reason] ?? "Grant",
    game: `${names.get(game_id) ?? game_id}, game ${game}${reason === "voided" ? ", voided and refunded" : ""}`,
    refund: "Refund of a rollover, as its table closed",
    tournament: `Tournament ${reason === "repair" ? "payment corrected" : reason.replace("_", " ")}`,
    adjustment: ["Adjustment by the operator: ", bdi(reason)],
  }[kind];
  return listItem(
    `${at} ${place}`,
    h("span.title", {}, title),
    moment(at),
    game && h("a.button", { href: `#/replay/${table}/${game}` }, "Replay"),
    tournament && h("a.button", { href: `#/tournament/${tournament}` }, "See"),
    h("span.net", { class: amount > 0 && "gain" }, signed(amount)),
  );
}
