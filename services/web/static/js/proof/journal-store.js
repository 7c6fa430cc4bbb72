/**
 * What this browser keeps of the journal: a checkpoint, the games yet to be checked, and evidence of faults.
 * Each game and each fault has a key of its own, so that no tab overwrites another's.
 *
 * @typedef {{table: string, game: number, hash: string}} Settled `hash` is that of its `game_settled` record.
 * @typedef {Settled & {at: number, misses: number}} Pending `at` is when it was seen settled, or last counted
 *   as missing.
 *
 * @typedef {object} Fault
 * @property {"changed" | "badly_signed" | "bad_proof" | "missing"} kind
 * @property {string} why
 * @property {string | null} kept The signed checkpoint that this browser had before.
 * @property {string} offered The checkpoint that the service then gave.
 * @property {string} [hash] For a fault about one game.
 * @property {number} [at]
 * @property {boolean} [isTold]
 */

import { forBrowser, keepNewest } from "../browser/storage.js";
import { sha256 } from "./hashing.js";

export const MISSES_TO_REPORT = 2;

const MOST_GAMES = 1000;
const MOST_FAULTS = 20; // of each kind, so that faults of one kind can't push out the evidence of another
const [GAME, FAULT] = ["journal:game:", "journal:fault:"];

/** @returns {string | null} */
export const keptCheckpoint = () => forBrowser.get("journal:checkpoint");

/** @param {string} note */
export const keepCheckpoint = (note) => forBrowser.set("journal:checkpoint", note);

/** When any tab last began a check. @returns {number} */
export const checkedAt = () => forBrowser.get("journal:checked") ?? 0;

export const noteCheck = () => forBrowser.set("journal:checked", Date.now());

/** @returns {Pending[]} */
export const pendingGames = () => oldestFirst(GAME);

/** @param {string} hash @returns {Pending | null} */
export const pendingGame = (hash) => forBrowser.get(GAME + hash);

/** @param {Pending} game */
export const isReported = (game) => game.misses >= MISSES_TO_REPORT;

/** @param {Settled} game */
export function addGame(game) {
  if (pendingGame(game.hash)) return;
  updateGame({ ...game, at: Date.now(), misses: 0 });
  keepNewest(forBrowser.keys(GAME), MOST_GAMES);
}

/** @param {Pending} game */
export const updateGame = (game) => forBrowser.set(GAME + game.hash, game);

/** Forgets a game that is in the journal, and any report that it was missing. @param {string} hash */
export function strikeOff(hash) {
  forBrowser.set(GAME + hash, null);
  forBrowser.set(`${FAULT}missing:${hash}`, null);
}

/** @returns {Fault[]} */
export const faults = () => oldestFirst(FAULT);

/** Keeps a fault, unless one of its kind is known for that game or that kept checkpoint. @param {Fault} fault */
export function addFault(fault) {
  if (forBrowser.get(keyOf(fault))) return;
  // The first faults are the ones that show what began it, so the latest makes room.
  for (const latest of oldestFirst(`${FAULT}${fault.kind}:`).slice(MOST_FAULTS - 1)) {
    forBrowser.set(keyOf(latest), null);
  }
  forBrowser.set(keyOf(fault), { ...fault, at: Date.now() });
}

/** Returns the faults that the player hasn't been told of, and marks them as told. */
export function takeUntoldFaults() {
  const untold = faults().filter(({ isTold }) => !isTold);
  for (const fault of untold) forBrowser.set(keyOf(fault), { ...fault, isTold: true });
  return untold;
}

/** @param {Fault} fault */
const keyOf = ({ kind, hash, kept }) => `${FAULT}${kind}:${hash ?? sha256(kept ?? "")}`;

/** @param {string} prefix */
const oldestFirst = (prefix) =>
  forBrowser
    .keys(prefix)
    .flatMap((key) => forBrowser.get(key) ?? [])
    .sort((one, other) => one.at - other.at);
