/**
 * Joins all that it takes to follow one table: its socket, its outbox, the check of its log, and its entropy.
 *
 * @typedef {object} Checks
 * @property {(why: string) => void} historyChanged The log isn't what this device saw before.
 * @typedef {Listener & Checks} TableListener
 */

/** @import { Context } from "../context.js" */
/** @import { Command, Record as LogRecord, View } from "../types.js" */
/** @import { Listener, Update, Wanted } from "./connection.js" */
/** @import { Outbox } from "./outbox.js" */

import { ChainChecker } from "../proof/chain-checker.js";
import { Contributor, nextDeal } from "../proof/entropy.js";
import { ignoreRefusal } from "../refusal.js";
import { Connection } from "./connection.js";

export class LiveTable {
  /** @type {View | null} */
  #view = null;
  #outbox;
  #chain;
  #contributor;

  /**
   * @param {Context} context @param {Outbox} outbox @param {Wanted} wanted @param {TableListener} listener
   * @param {AbortSignal} signal Stops following the table for good.
   */
  constructor(context, outbox, wanted, listener, signal) {
    this.id = outbox.table;
    this.#outbox = outbox;
    this.#chain = new ChainChecker(
      context,
      this.id,
      (why) => signal.aborted || listener.historyChanged(why),
      signal,
    );
    this.#contributor = new Contributor(context, (command) => outbox.outcome(this.send(command)));
    /** @type {Listener} */
    const checking = {
      ...listener,
      update: (update) => {
        this.#check(update);
        listener.update(update);
      },
      refused: (refusal) => {
        if (refusal.code === "history_diverged") this.#chain.diverged(refusal.message);
        else listener.refused(refusal);
      },
    };
    this.connection = new Connection(context.api, outbox, wanted, checking, signal);
    context.liveTables.add(this);
    signal.addEventListener("abort", () => {
      context.liveTables.delete(this);
      context.onTableClosed();
    });
  }

  /**
   * Sends a command as soon as it can, unless an equal one is waiting. Returns its id.
   * @param {Command} command @param {(view: View) => boolean} [when] It waits until this holds.
   */
  send(command, when) {
    const id = this.#outbox.add(command, when);
    this.connection.flush();
    return id;
  }

  receiptsKept() {
    return this.#chain.receiptsKept();
  }

  /** Called when another of the player's devices disconnects, since it may have held the seat's entropy. */
  commitAgain() {
    this.#contributor.allowAnotherCommitment();
    if (this.#view && !nextDeal(this.#view)?.lock) this.#contribute(this.#view, []);
  }

  /** @param {Update} update */
  #check({ view, records, receipts = [], more }) {
    this.#view = view;
    this.#chain.update(view, records, receipts);
    if (!more) this.#contribute(view, records);
  }

  /** @param {View} view @param {LogRecord[]} records */
  #contribute(view, records) {
    this.#contributor.answer(nextDeal(view), records).catch(ignoreRefusal);
  }
}
