/** The places in a list where records are missing or damaged. */

/** @import { Gap } from "../types.js" */

import { h } from "./dom.js";
import { counted, moment } from "./format.js";
import { listItem } from "./layout.js";

/** @type {Record<string, string>} */
const TITLES = {
  game: "A game can't be shown",
  refund: "Any refund from a closed table can't be shown",
  wallet: "Some grants, refunds or fees can't be shown",
  table: "The games at a table can't be shown",
};

/**
 * The rows of a list that is newest first, with a row in its place for each gap.
 * @param {[at: number, row: Node][]} rows @param {Gap[]} gaps
 */
export function withGaps(rows, gaps) {
  /** @type {[at: number, row: Node][]} */
  const marks = gaps.map((gap, place) => [gap.at ?? Number.MAX_SAFE_INTEGER, gapRow(gap, place)]);
  return [...rows, ...marks].sort(([one], [other]) => other - one).map(([, row]) => row);
}

/**
 * A warning for a list whose gaps have no rows of their own.
 * @param {Gap[] | undefined} gaps @param {string} noun What each gap is. @param {string} effect As in "left out".
 */
export function lostNote(gaps, noun, effect) {
  if (!gaps?.length) return null;
  const [verb, owner] = gaps.length > 1 ? ["are", "their"] : ["is", "the"];
  const words = `${counted(gaps.length, noun)} ${verb} ${effect}, as ${owner} records are missing or damaged.`;
  return h("p.partial", { role: "status" }, words);
}

/** @param {Gap} gap @param {number} place */
function gapRow({ kind, at, table }, place) {
  const when = at && `${kind === "wallet" ? "Before " : ""}${moment(at)}`;
  const facts = [when, table && `table ${table.slice(0, 8)}`, "the records are missing or damaged"];
  return listItem(
    `gap ${place}`,
    h("span.title.partial", {}, TITLES[kind]),
    facts.filter(Boolean).join(" · "),
  );
}
