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
 *
 * @typedef {{total: number, wallet: number, tables: {table: string, stack: number, in_play: number}[]}} Holdings
 *
 * @typedef {object} Statement The pages that have been read, as one.
 * @property {Item[]} items
 * @property {import("../types.js").Gap[]} lost
 * @property {Record<string, string>} names
 * @property {Holdings} [holdings]
 * @property {string | null} next
 */

import { me } from "../account/me.js";
import { gameAtTable } from "../games/titles.js";
import { get, Refusal } from "../network/api.js";
import { dayFilter } from "../ui/day-filter.js";
import { h } from "../ui/dom.js";
import { counted, isk, moment, number, signed } from "../ui/format.js";
import { withGaps } from "../ui/gaps.js";
import { actionButton, bdi, listItem, note } from "../ui/layout.js";

const TABLES_SHOWN_AT_ONCE = 3;
const LINES_OF_A_DAY = 1000;
/** The operator's page shows statements too, and its links must lead back to the card room. */
const ROOT = location.pathname === "/" ? "" : "/";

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
  const days = dayFilter("/v1/me/statement", `croupier-${me.id}-statement.csv`, load);

  /** @param {Statement} [shown] */
  async function load(shown) {
    const { span } = days;
    const statement = await readOn((query) => get("/v1/me/statement", query), span, shown);
    if (span !== days.span) return; // another day was chosen meanwhile
    const rows = statementRows(statement);
    draw("Statement", [
      h("h1", {}, "Your statement"),
      h(
        "section.panel",
        { "aria-label": "Gains and losses" },
        h(".inline", {}, days.controls()),
        span.since ? daysTotal(statement) : total(statement),
        rows.length ? h("ul.listing.ledger", {}, rows) : note("Nothing was gained or lost."),
        statement.next && actionButton("Show older lines", () => load(statement)),
      ),
    ]);
  }

  await load();
}

/**
 * Reads pages until it has more to show. It reads all of one day, so that the day has a total.
 * @param {(query: Record<string, unknown>) => Promise<any>} readPage
 * @param {{since?: number}} span @param {Statement} [shown]
 */
export async function readOn(readPage, span, shown) {
  let read = shown ?? { items: [], lost: [], names: {}, next: null };
  const size = () => read.items.length + read.lost.length;
  const wanted = size() + (span.since ? LINES_OF_A_DAY : 1);
  do {
    const page = await readPage({ ...span, cursor: read.next });
    read = {
      items: [...read.items, ...page.items],
      lost: [...read.lost, ...(page.lost ?? [])],
      names: { ...read.names, ...page.names },
      holdings: read.holdings ?? page.holdings,
      next: page.next,
    };
  } while (read.next && size() < wanted);
  return read;
}

/** @param {Item[]} items */
const sum = (items) => items.reduce((amounts, { amount }) => amounts + amount, 0);

/** @param {Statement} statement */
function daysTotal({ items, lost, next }) {
  return h("p", {}, `${next || lost.length ? "The lines shown" : "On this day"}: ${signed(sum(items))} ISK.`);
}

/** What every line adds up to, and where that ISK is. @param {Statement} statement */
function total({ items, lost, names, holdings }) {
  const gaps = lost.length > 0 && " Some lines can't be shown, but your wallet is unaffected.";
  if (!holdings) {
    const why = "There is no total just now, as some ISK is on its way or a table can't be read.";
    return h("p", {}, `The lines shown: ${signed(sum(items))} ISK. ${why}`, gaps);
  }
  const { total, wallet, tables } = holdings;
  const seats = tables.map(({ table, stack, in_play }) =>
    listItem(
      table,
      h("a.title", { href: `#/table/${table}` }, bdi(names[table] ?? "A table")),
      in_play > 0 ? `A stack of ${number(stack)}, and ${number(in_play)} in the current game` : "Your stack",
      h("span.figures", {}, number(stack + in_play)),
    ),
  );
  return [
    h("p.total-isk", {}, `In all: ${signed(total)} ISK. Your wallet holds ${isk(wallet)}.`, gaps),
    seats.length > 0 &&
      h(
        "details.at-tables",
        { open: seats.length <= TABLES_SHOWN_AT_ONCE },
        h("summary", {}, `The other ${isk(total - wallet)} is at ${counted(seats.length, "table")}`),
        h("ul.listing.ledger", {}, seats),
      ),
  ];
}

/** The rows, ending with one that stands for all the lines that aren't shown. @param {Statement} statement */
export function statementRows({ items, lost, names, holdings, next }) {
  const knownAfter = Math.max(0, ...lost.map(({ at }) => at ?? Number.POSITIVE_INFINITY));
  let balance = holdings?.total ?? 0;
  /** @type {[number, Node][]} */
  const rows = items.map((item, place) => {
    const after = holdings && item.at > knownAfter ? balance : null;
    balance -= item.amount;
    return [item.at, row(item, place, names, after)];
  });
  const rest = [next && "older", lost.length > 0 && "missing"].filter(Boolean).join(" and ");
  const title = h("span.title", {}, `All ${rest} lines together`);
  const remainder = holdings && rest ? [listItem("rest", title, null, figures(balance, null))] : [];
  return [...withGaps(rows, lost), ...remainder];
}

/** @param {number} amount @param {number | null} balance All the player's ISK after this line, if that is known. */
const figures = (amount, balance) =>
  h(
    "span.figures",
    {},
    h("span.net", { class: amount > 0 && "gain" }, signed(amount)),
    balance !== null && h("small.balance", {}, `makes ${number(balance)}`),
  );

/** @param {Item} item @param {number} place @param {Record<string, string>} names @param {number | null} balance */
function row(item, place, names, balance) {
  const { at, amount, table, game, tournament } = item;
  const [title, detail] = words(item, names[tournament ?? table ?? ""]);
  return listItem(
    `${at} ${place}`,
    h("span.title", {}, title),
    [detail, moment(at)].filter(Boolean).join(" · "),
    game && h("a.button", { href: `${ROOT}#/replay/${table}/${game}` }, "Replay"),
    tournament && h("a.button", { href: `${ROOT}#/tournament/${tournament}` }, "See"),
    figures(amount, balance),
  );
}

/**
 * A line's title, and any detail.
 * @param {Item} item @param {string} [name] Of its table or tournament.
 * @returns {[import("../ui/dom.js").Child, (string | null)?]}
 */
function words({ kind, reason, game, game_id }, name) {
  if (kind === "grant") return [GRANTS[reason] ?? "Grant"];
  if (kind === "adjustment") return [["Adjustment by the operator: ", bdi(reason)]];
  if (kind === "refund")
    return [[bdi(name ?? "A table"), ", refund"], "Stakes that had rolled over when it closed"];
  if (kind === "tournament") {
    const what = reason === "repair" ? "payment corrected" : reason.replace("_", " ");
    return name ? [[bdi(name), `, ${what}`], "Tournament"] : [`Tournament ${what}`];
  }
  const { title, kindOfGame } = gameAtTable(game_id ?? "", game ?? 0, name);
  return [[title, reason === "voided" && ", voided and refunded"], kindOfGame];
}
