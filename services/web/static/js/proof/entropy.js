/**
 * This browser's part in each deal: it commits to secret entropy, and reveals it once the deal is locked.
 *
 * @typedef {import("../types.js").View} View
 * @typedef {import("../types.js").LogRecord} LogRecord
 * @typedef {{entropy: string, at: number, lock?: string}} Secret `lock` is the hash of the one record on
 *   seeing which it may be shown, from the first time that it is.
 */

import { get, Refusal, randomHex } from "../api.js";
import { forBrowser, keepNewest } from "../storage.js";
import { keep, seenAt } from "./evidence.js";
import { firstBroken, sha256 } from "./hashing.js";

const MOST_SECRETS = 300;

export const ENTROPY_COMMANDS = ["commit_entropy", "reveal_entropy"];

/** @param {string | null} commitment @returns {Secret | null} */
const secretFor = (commitment) => forBrowser.get(`entropy:${commitment}`);

/** A commitment to new entropy, which is stored first so that it outlives the page. */
export function newCommitment() {
  const entropy = randomHex();
  const commitment = sha256(entropy);
  keepNewest(forBrowser.keys("entropy:"), MOST_SECRETS);
  forBrowser.set(`entropy:${commitment}`, { entropy, at: Date.now() });
  return commitment;
}

/** Commits and reveals for a seat. */
export class Contributor {
  #committedIn = -1;
  #hadCommitment = false;
  /** The commitment whose reveal is on its way. @type {string | null} */
  #revealing = null;
  #send;

  /** @param {(command: import("../types.js").Command) => void} send */
  constructor(send) {
    this.#send = send;
  }

  /** @param {View} view @param {LogRecord[]} records Those that led to it, if they are known. */
  update(view, records) {
    const { you } = view;
    if (!you?.reveal) this.#revealing = null; // a reveal that met a pause must be sent again
    // A restore from a backup drops the seat's commitment, so another is needed within the same game.
    if (this.#hadCommitment && !you?.commitment) this.#committedIn = -1;
    this.#hadCommitment = Boolean(you?.commitment);
    if (!you || view.status === "paused") return;
    const secret = secretFor(you.commitment);
    if (you.reveal) {
      if (secret && this.#revealing !== you.commitment) this.#reveal(view, records, you.commitment);
    } else if ((!secret || secret.lock) && this.#committedIn !== view.game_number) {
      // Once a game, or two devices would replace each other's commitment without end.
      this.#committedIn = view.game_number;
      this.#send({ type: "commit_entropy", commitment: newCommitment() });
    }
  }

  /** @param {View} view @param {LogRecord[]} records @param {string | null} commitment */
  async #reveal(view, records, commitment) {
    this.#revealing = commitment;
    const lock = await lockOf(view, records);
    const secret = secretFor(commitment);
    if (!lock || !secret) {
      this.#revealing = null;
    } else if ((secret.lock ?? lock.hash) === lock.hash) {
      forBrowser.set(`entropy:${commitment}`, { ...secret, lock: lock.hash });
      keep(view.id, { game: lock.data.game, seq: lock.seq, hash: lock.hash, entropy: secret.entropy });
      this.#send({ type: "reveal_entropy", entropy: secret.entropy, commitment: newCommitment() });
    }
  }
}

/**
 * The record that locked the next deal, if the view's own hash vouches for it. The view's word isn't enough.
 * @param {View} view @param {LogRecord[]} known
 */
async function lockOf({ id, lock_seq, seq, hash, game_number }, known) {
  if (!lock_seq) return null;
  const before = lock_seq - 1; // a commit never begins with a lock, so the same update has this one too
  let records = known.filter((record) => record.seq >= before);
  try {
    if (records[0]?.seq !== before) {
      const range = { after: before - 1, limit: seq - before + 1 };
      records = (await get(`/v1/tables/${id}/events`, range, null)).items;
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return null;
  }
  const [previous, lock] = records;
  const isLock = lock?.type === "deal_locked" && lock.data.game === game_number + 1;
  return isLock && records.at(-1)?.hash === hash && !firstBroken(previous, records.slice(1)) ? lock : null;
}

export const LEFT_OUT = "Your reveal was left out of this deal: it came late, or the service dropped it.";

/** What a player who was dealt in should know of the deal. @param {View} view */
export function partInDeal({ id, game_number, you }) {
  if (you?.missed_reveal) return LEFT_OUT;
  // What this browser revealed may have been for a lock that a restore cancelled.
  return you?.revealed && seenAt(id, game_number).some(({ entropy }) => entropy)
    ? "Your own entropy went into this deal, after it was locked."
    : "This deal has no entropy from this browser.";
}
