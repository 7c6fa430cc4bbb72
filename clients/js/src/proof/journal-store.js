/**
 * What this device keeps of the journal: a checkpoint, the games yet to be checked, and evidence of faults.
 * Each game and each fault has a key of its own, so that no tab overwrites another's.
 *
 * @typedef {{table: string, game: number, hash: string}} Settled `hash` is that of its `game_settled` record.
 * @typedef {Settled & {at: number, misses: number}} Pending `at` is when it was seen settled, or last counted
 *   as missing.
 *
 * @typedef {object} Fault
 * @property {"changed" | "badly_signed" | "bad_proof" | "missing"} kind What was wrong: the journal changed, its
 *   checkpoint is badly signed, a game's proof is wrong, or a game still has no proof after ten minutes.
 * @property {string} why The same, in a sentence.
 * @property {string | null} kept The signed checkpoint that this device had before.
 * @property {string} offered The checkpoint that the service then gave.
 * @property {string} [hash] For a fault about one game.
 * @property {number} [at] When it was found.
 */

/** @import { JsonStore } from "../storage.js" */

import { sha256 } from "./hashing.js";

export const MISSES_TO_REPORT = 2;

const MOST_GAMES = 1000;
const MOST_FAULTS = 20; // of each kind, so that faults of one kind can't push out the evidence of another
const [GAME, FAULT] = ["journal:game:", "journal:fault:"];

/** @param {Pending} game */
export const isReported = (game) => game.misses >= MISSES_TO_REPORT;

/** @param {Fault} fault */
const keyOf = ({ kind, hash, kept }) => `${FAULT}${kind}:${hash ?? sha256(kept ?? "")}`;

export class JournalStore {
  #store;

  /** @param {JsonStore} store */
  constructor(store) {
    this.#store = store;
  }

  /** @returns {string | null} */
  keptCheckpoint() {
    return this.#store.get("journal:checkpoint");
  }

  /** @param {string} note */
  keepCheckpoint(note) {
    this.#store.set("journal:checkpoint", note);
  }

  /** When any tab last began a check. @returns {number} */
  checkedAt() {
    return this.#store.get("journal:checked") ?? 0;
  }

  noteCheck() {
    this.#store.set("journal:checked", Date.now());
  }

  /** @returns {Pending[]} */
  pendingGames() {
    return this.#oldestFirst(GAME);
  }

  /** @param {string} hash @returns {Pending | null} */
  pendingGame(hash) {
    return this.#store.get(GAME + hash);
  }

  /** @param {Settled} game */
  addGame(game) {
    if (this.pendingGame(game.hash)) return;
    this.updateGame({ ...game, at: Date.now(), misses: 0 });
    this.#store.keepNewest(this.#store.keys(GAME), MOST_GAMES);
  }

  /** @param {Pending} game */
  updateGame(game) {
    this.#store.set(GAME + game.hash, game);
  }

  /** Forgets a game that is in the journal, and any report that it was missing. @param {string} hash */
  strikeOff(hash) {
    this.#store.set(GAME + hash, null);
    this.#store.set(`${FAULT}missing:${hash}`, null);
  }

  /** @returns {Fault[]} */
  faults() {
    return this.#oldestFirst(FAULT).map(({ isTold, ...fault }) => fault);
  }

  /** Keeps a fault, unless one of its kind is known for that game or that kept checkpoint. @param {Fault} fault */
  addFault(fault) {
    if (this.#store.get(keyOf(fault))) return;
    // The first faults are the ones that show what began it, so the latest makes room.
    for (const latest of this.#oldestFirst(`${FAULT}${fault.kind}:`).slice(MOST_FAULTS - 1)) {
      this.#store.set(keyOf(latest), null);
    }
    this.#store.set(keyOf(fault), { ...fault, at: Date.now() });
  }

  /** Returns the faults that the player hasn't been told of, and marks them as told. @returns {Fault[]} */
  takeUntoldFaults() {
    const untold = this.#oldestFirst(FAULT).filter(({ isTold }) => !isTold);
    for (const fault of untold) this.#store.set(keyOf(fault), { ...fault, isTold: true });
    return untold;
  }

  /** @param {string} prefix */
  #oldestFirst(prefix) {
    return this.#store
      .keys(prefix)
      .flatMap((key) => this.#store.get(key) ?? [])
      .sort((one, other) => one.at - other.at);
  }
}
