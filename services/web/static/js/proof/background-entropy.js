/**
 * Commits and reveals at the tables that the feed names, whichever page is open. The feed leaves out the
 * table on this page, which answers on its own socket.
 */

import { post, Refusal } from "../network/api.js";
import { feed } from "../network/feed.js";
import { Contributor } from "./entropy.js";

const RETRY_MS = 1000;

/** By table. @type {Map<string, Contributor>} */
const contributors = new Map();

function contribute() {
  const deals = feed.deals ?? [];
  for (const [table, contributor] of contributors) {
    if (deals.some((deal) => deal.table === table)) continue;
    contributor.answer(null, []); // cancels any reveal that is yet to be sent
    contributors.delete(table);
  }
  for (const deal of deals) {
    const { table } = deal;
    const contributor =
      contributors.get(table) ?? new Contributor((command) => post(`/v1/tables/${table}/commands`, command));
    contributors.set(table, contributor);
    contributor.answer(deal, []).catch((error) => retryIfTemporary(table, error));
  }
}

/**
 * Retries after a temporary refusal. Any other means that the deal or the seat is gone.
 * @param {string} table @param {unknown} error
 */
function retryIfTemporary(table, error) {
  if (!(error instanceof Refusal)) throw error;
  if (!error.isOutage && !["rate_limited", "table_paused"].includes(error.code)) return;
  setTimeout(() => {
    contributors.delete(table);
    contribute();
  }, RETRY_MS);
}

addEventListener("feed", contribute);
addEventListener("hang-up", () => {
  for (const contributor of contributors.values()) contributor.allowAnotherCommitment();
});
