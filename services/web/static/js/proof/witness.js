/**
 * Follows a live table's chain, keeps a signed receipt for each game, and notices if history changes.
 *
 * @typedef {import("../types.js").Head} Head
 * @typedef {import("../types.js").View} View
 */

import { get, Refusal } from "../network/api.js";
import { dispute, keep, seenAt } from "./evidence.js";
import { firstBroken } from "./hashing.js";
import { signedHead } from "./signatures.js";

export class Witness {
  /** @type {Head | null} */
  #head = null;
  /** What was last kept of a running game, on the chain that ends at `#head`. @type {import("./evidence.js").Seen | null} */
  #interim = null;
  #table;
  #alarm;

  /** @param {string} table @param {(why: string) => void} alarm */
  constructor(table, alarm) {
    this.#table = table;
    this.#alarm = alarm;
  }

  /** @param {View} view @param {import("../types.js").LogRecord[]} records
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
      keep(this.#table, { game: data.number, seq, hash }, this.#interim);
      this.#askFor(data.number, seq, hash, receipts[place]);
    }
    if (view.status === "playing" || view.status === "settling") {
      const seen = { game: view.game_number, ...head };
      keep(this.#table, seen, this.#interim);
      this.#interim = seen;
    }
  }

  /** @param {string} why */
  diverged(why) {
    dispute(this.#table);
    this.#head = this.#interim = null;
    this.#alarm(why);
  }

  /** After a gap, asks whether the log still has the last record that was seen. @param {View} view */
  #resume({ last_result: result }) {
    this.#interim = null;
    const kept = seenAt(this.#table);
    const last = kept.at(-1);
    if (last) this.#askFor(last.game, last.seq, last.hash);
    if (result && !kept.some(({ game, seq }) => game === result.number && seq >= result.last_seq)) {
      this.#askFor(result.number, result.last_seq);
    }
  }

  /**
   * Keeps the service's signed word for a record.
   * @param {number} game @param {number} seq @param {string} [hash] @param {string} [pushed]
   */
  async #askFor(game, seq, hash, pushed) {
    try {
      const receipt = pushed ?? (await get(`/v1/tables/${this.#table}/receipt`, { seq }, null)).receipt;
      const signed = await signedHead(receipt, this.#table);
      if (signed?.seq !== seq) return this.diverged(`The receipt for record ${seq} isn't properly signed.`);
      if (hash && signed.hash !== hash) this.diverged(`Record ${seq} isn't the one that this browser saw.`);
      keep(this.#table, { game, ...signed, receipt }, { game, ...signed });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === "not_found")
        this.diverged(`The log no longer has record ${seq}, which this browser saw.`);
    }
  }
}
