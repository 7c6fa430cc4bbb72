/** What a player is shown when a table's history has changed. */

import { save } from "../browser/download.js";
import { evidence } from "../network/context.js";
import { dialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { actionButton } from "../ui/layout.js";

const REWRITTEN = "This table's history has changed";

/** @param {string} table @param {string} why */
export function warnOfChangedHistory(table, why) {
  if (document.querySelector("dialog .rewrite")) return;
  dialog(
    REWRITTEN,
    h("p.rewrite", {}, `${why} The service may have lost data, or rewritten it.`),
    evidenceOf(table),
  );
}

/** @param {string} table */
export const disputePanel = (table) =>
  evidence.isDisputed(table) &&
  h("section.panel", { "data-key": "disputed" }, h("h2.failed", {}, REWRITTEN), evidenceOf(table));

/** Saves the table's log with what this browser saw of it, for `croupier verify`. @param {string} table */
export const downloadEvidence = async (table) =>
  save(`croupier-${table}-evidence.jsonl`, await evidence.file(table));

/** @param {string} table */
const evidenceOf = (table) => [
  h("p", {}, "This browser keeps what it saw, for ", h("code", {}, "croupier verify"), " to check."),
  actionButton("Download the evidence", () => downloadEvidence(table), { class: "primary" }),
];
