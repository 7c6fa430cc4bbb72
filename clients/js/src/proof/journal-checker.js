/**
 * Checks that the journal holds each game that this device saw settled, and that it only grows.
 *
 * @typedef {object} Answer What one request showed.
 * @property {string | null} fault Why the checkpoint is badly signed, or doesn't follow from the kept one.
 * @property {boolean} wasCompared Whether this device had an earlier checkpoint to compare it with.
 * @property {Map<string, {position: number | null, proof: string}>} proofs By hash. A wrong one has no position.
 */

/** @import { Api } from "../network/api.js" */
/** @import { Checkpoint } from "./checkpoints.js" */
/** @import { JournalStore } from "./journal-store.js" */
/** @import { Keys } from "./signatures.js" */

import { Refusal } from "../refusal.js";
import {
  isSigned,
  LONGEST_NOTE,
  parseCheckpoint,
  provedPosition,
  signaturesBy,
  whyInconsistent,
} from "./checkpoints.js";
import { isReported, MISSES_TO_REPORT } from "./journal-store.js";

/** A check counts a game as missing only this long after it was settled, or after the last such count. */
const LATE_MS = 300_000;
const GAMES_PER_REQUEST = 32;
const MOST_ATTEMPTS = 3;
const BADLY_SIGNED = "The journal's checkpoint isn't signed by the service's keys.";

export class JournalChecker {
  #api;
  #store;
  #keys;

  /** @param {Api} api @param {JournalStore} store @param {Keys} keys */
  constructor(api, store, keys) {
    this.#api = api;
    this.#store = store;
    this.#keys = keys;
  }

  /**
   * Asks about every pending game, and stores any fault. Returns the answer about the first of them, which is
   * `first` if that is given, or null if the service gave none.
   * @param {string} [first] A record's hash.
   */
  async check(first) {
    this.#store.noteCheck();
    const hashes = [
      ...new Set([...(first ? [first] : []), ...this.#store.pendingGames().map(({ hash }) => hash)]),
    ];
    const answers = [];
    do answers.push(await this.#answerFor(hashes.splice(0, GAMES_PER_REQUEST)));
    while (hashes.length && answers.at(-1));
    return answers[0];
  }

  /** @param {string[]} hashes */
  async #answerFor(hashes) {
    try {
      for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const answer = await this.#ask(hashes);
        if (answer) return answer;
      }
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof SyntaxError)) throw error; // an outage is no fault
    }
    return null;
  }

  /**
   * A reply is compared only with the checkpoint that was kept before its request was sent. An honest service's
   * reply can't be older than that, however replies cross.
   * @param {string[]} hashes @returns {Promise<Answer | null>} Null if another check came first.
   */
  async #ask(hashes) {
    const [note, askedAt] = [this.#store.keptCheckpoint(), Date.now()];
    const kept = parseCheckpoint(note);
    const reply = await this.#api.get(
      "/v1/journal/proofs",
      { hashes: hashes.join(), since: kept?.size ?? 0 },
      null,
    );
    if (typeof reply?.checkpoint !== "string" || !Array.isArray(reply.consistency) || !reply.proofs) {
      throw new SyntaxError("Something other than Croupier answered.");
    }
    const evidence = { kept: note, offered: reply.checkpoint.slice(0, LONGEST_NOTE) };
    const offered = await this.#verified(reply.checkpoint);
    if (!offered) {
      this.#store.addFault({ kind: "badly_signed", why: BADLY_SIGNED, ...evidence });
      return { fault: BADLY_SIGNED, wasCompared: false, proofs: new Map() };
    }
    const fault = kept && whyInconsistent(kept, offered, reply.consistency);
    if (fault) this.#store.addFault({ kind: "changed", why: fault, ...evidence });
    // If another check has kept a different checkpoint meanwhile, nothing links this reply to it.
    if (![note, offered.note].includes(this.#store.keptCheckpoint())) return null;
    this.#store.keepCheckpoint(offered.note);
    /** @type {Answer["proofs"]} */
    const proofs = new Map();
    for (const hash of hashes) {
      const proof = reply.proofs[hash];
      if (proof !== undefined) proofs.set(hash, { proof, position: provedPosition(offered, hash, proof) });
      this.#recordOutcome(hash, proofs.get(hash)?.position, askedAt, evidence);
    }
    return { fault, wasCompared: Boolean(kept), proofs };
  }

  /** @param {string} note @returns {Promise<Checkpoint | null>} */
  async #verified(note) {
    const checkpoint = parseCheckpoint(note);
    if (!checkpoint) return null;
    const keys = await this.#keys.find((key) => signaturesBy(checkpoint, key).length > 0);
    return isSigned(checkpoint, keys) ? checkpoint : null;
  }

  /**
   * @param {string} hash @param {number | null | undefined} position Null for a wrong proof, undefined for none.
   * @param {number} askedAt @param {{kept: string | null, offered: string}} evidence
   */
  #recordOutcome(hash, position, askedAt, evidence) {
    if (typeof position === "number") return this.#store.strikeOff(hash);
    const game = this.#store.pendingGame(hash);
    if (!game || isReported(game)) return;
    const name = `${game.game} at table ${game.table}`;
    if (position === null) {
      this.#store.updateGame({ ...game, misses: MISSES_TO_REPORT });
      const why = `The service's proof that game ${name} is in the journal is wrong.`;
      this.#store.addFault({ kind: "bad_proof", why, hash, ...evidence });
    } else if (askedAt - game.at >= LATE_MS) {
      const missed = { ...game, at: askedAt, misses: game.misses + 1 };
      this.#store.updateGame(missed);
      const why = `Game ${name} still isn't in the journal, ten minutes or more after it was settled.`;
      if (isReported(missed)) this.#store.addFault({ kind: "missing", why, hash, ...evidence });
    }
  }
}
