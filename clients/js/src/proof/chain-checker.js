/** Checks a live table's hash chain, keeps a signed receipt for each game, and reports a changed history. */

/** @import { Context } from "../context.js" */
/** @import { Head, Record as LogRecord, Result, View } from "../types.js" */

import { SPECTATOR } from "../network/api.js";
import { ignoreRefusal, Refusal } from "../refusal.js";
import { sleep } from "../timers.js";
import { firstBroken } from "./hashing.js";

const SETTLED_WITHIN = 100; // records after a game's end
const RETRY_MS = 3000;
const LONGEST_WAIT_MS = 3000; // for a receipt's check, so that an outage doesn't hold up play

export class ChainChecker {
  /** @type {Head | null} */
  #head = null;
  /** The hash last stored for the running game, which the next replaces. @type {import("./evidence.js").Seen | null} */
  #interim = null;
  /** @type {Set<Promise<void>>} */
  #underWay = new Set();
  #context;
  #table;
  #changed;
  #signal;

  /** @param {Context} context @param {string} table @param {(why: string) => void} changed
   * @param {AbortSignal} signal Ends the retries for receipts. */
  constructor(context, table, changed, signal) {
    this.#signal = signal;
    this.#context = context;
    this.#table = table;
    this.#changed = changed;
  }

  /** @param {View} view @param {LogRecord[]} records
   * @param {string[]} receipts One for each game that they settle, unless the service left them out. */
  update(view, records, receipts) {
    const [known, head] = [this.#head, { seq: view.seq, hash: view.hash }];
    if (!known || known.seq + records.length !== view.seq) this.#resume(view);
    else if (firstBroken(known, records) || (records.at(-1) ?? known).hash !== view.hash) {
      this.diverged(`What the service sent doesn't follow record ${known.seq}.`);
    }
    this.#head = head;
    const settlings = records.filter(({ type }) => type === "game_settled");
    for (const [place, { data, seq, hash }] of settlings.entries()) {
      this.#context.evidence.keep(this.#table, { game: data.number, seq, hash }, this.#interim);
      this.#track(this.#keepReceipt(data.number, seq, hash, receipts[place]));
      this.#context.journalSchedule.expect({ table: this.#table, game: data.number, hash });
    }
    if (view.status === "playing" || view.status === "settling") {
      const seen = { game: view.game_number, ...head };
      this.#context.evidence.keep(this.#table, seen, this.#interim);
      this.#interim = seen;
    }
  }

  /** Resolves once the receipts that are being checked have been kept, or have taken too long. */
  async receiptsKept() {
    await Promise.all(this.#underWay);
  }

  /** @param {Promise<unknown>} check */
  #track(check) {
    /** @type {Promise<void>} */
    const done = new Promise((resolve) => {
      const timer = setTimeout(resolve, LONGEST_WAIT_MS);
      check.finally(() => resolve(clearTimeout(timer)));
    });
    this.#underWay.add(done);
    done.then(() => this.#underWay.delete(done));
  }

  /** @param {string} why */
  diverged(why) {
    this.#context.evidence.dispute(this.#table);
    this.#head = this.#interim = null;
    this.#changed(why);
  }

  /** After a gap, asks whether the log still has the last record that was seen. @param {View} view */
  #resume({ last_result: result }) {
    this.#interim = null;
    const kept = this.#context.evidence.seenAt(this.#table);
    const last = kept.at(-1);
    if (last) this.#track(this.#keepReceipt(last.game, last.seq, last.hash));
    if (result && !kept.some(({ game, seq }) => game === result.number && seq >= result.last_seq)) {
      this.#track(this.#catchUpWith(result).catch(ignoreRefusal));
    }
  }

  /** Keeps a receipt for a game that ended unseen and, if it was the player's, finds its settlement.
   * @param {Result} result */
  async #catchUpWith(result) {
    const end = await this.#keepReceipt(result.number, result.last_seq);
    if (!end || !result.players.some(({ player }) => player === this.#context.api.player)) return;
    const range = { after: end.seq, limit: SETTLED_WITHIN };
    /** @type {LogRecord[]} */
    const records = (await this.#context.api.get(`/v1/tables/${this.#table}/events`, range, SPECTATOR)).items;
    const settled = records.find(({ type }) => type === "game_settled");
    if (firstBroken(end, records)) this.diverged(`What the service sent doesn't follow record ${end.seq}.`);
    else if (settled)
      this.#context.journalSchedule.expect({ table: this.#table, game: result.number, hash: settled.hash });
  }

  /**
   * Verifies and stores the receipt for a record. It is fetched unless the socket `pushed` it, and outages are waited out.
   * Returns the record that it names, if it is properly signed.
   * @param {number} game @param {number} seq @param {string} [hash] @param {string} [pushed]
   * @returns {Promise<Head | void>}
   */
  async #keepReceipt(game, seq, hash, pushed) {
    try {
      const receipt =
        pushed ??
        (await this.#context.api.get(`/v1/tables/${this.#table}/receipt`, { seq }, SPECTATOR)).receipt;
      const signed = await this.#context.keys.signedHead(receipt, this.#table);
      if (signed?.seq !== seq) return this.diverged(`The receipt for record ${seq} isn't properly signed.`);
      if (hash && signed.hash !== hash) this.diverged(`Record ${seq} isn't the one that this device saw.`);
      this.#context.evidence.keep(this.#table, { game, ...signed, receipt }, { game, ...signed });
      return signed;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === "not_found")
        this.diverged(`The log no longer has record ${seq}, which this device saw.`);
      if (!error.isOutage && !["rate_limited", "archive_unavailable"].includes(error.code)) return;
      await sleep(Math.max(RETRY_MS, error.retryAfterMs ?? 0));
      if (!this.#signal.aborted) return this.#keepReceipt(game, seq, hash, pushed);
    }
  }
}
