/** Commits and reveals at the tables that the feed names, but for those that answer on their own sockets. */

/** @import { Context } from "../context.js" */
/** @import { NextDeal } from "../types.js" */

import { Refusal } from "../refusal.js";
import { Contributor } from "./entropy.js";

const RETRY_MS = 1000;

export class BackgroundEntropy {
  /** By table. @type {Map<string, Contributor>} */
  #contributors = new Map();
  /** @type {NextDeal[]} */
  #deals = [];
  #context;

  /** @param {Context} context */
  constructor(context) {
    this.#context = context;
  }

  /** @param {NextDeal[]} deals Those of the feed's latest frame. */
  follow(deals) {
    this.#deals = deals;
    this.contribute();
  }

  contribute() {
    const live = [...this.#context.liveTables].map(({ id }) => id);
    const deals = this.#deals.filter(({ table }) => !live.includes(table));
    for (const [table, contributor] of this.#contributors) {
      if (deals.some((deal) => deal.table === table)) continue;
      contributor.answer(null, []); // cancels any reveal that is yet to be sent
      this.#contributors.delete(table);
    }
    for (const deal of deals) {
      this.#contributorAt(deal.table)
        .answer(deal, [])
        .catch((error) => this.#retryIfTemporary(deal.table, error));
    }
  }

  allowAnotherCommitment() {
    for (const contributor of this.#contributors.values()) contributor.allowAnotherCommitment();
  }

  /** @param {string} table */
  #contributorAt(table) {
    const path = `/v1/tables/${table}/commands`;
    const contributor =
      this.#contributors.get(table) ??
      new Contributor(this.#context, (body) => this.#context.api.call("POST", path, { body }));
    this.#contributors.set(table, contributor);
    return contributor;
  }

  /**
   * Retries after a temporary refusal. Any other means that the deal or the seat is gone.
   * @param {string} table @param {unknown} error
   */
  #retryIfTemporary(table, error) {
    if (!(error instanceof Refusal)) throw error;
    if (!error.isOutage && !["rate_limited", "table_paused"].includes(error.code)) return;
    setTimeout(() => {
      this.#contributors.delete(table);
      this.contribute();
    }, RETRY_MS);
  }
}
