/**
 * This browser's part in each deal: it commits to secret entropy, and reveals it once the deal is locked.
 *
 * @typedef {{entropy: string, at: number, lock?: string}} Secret Once the entropy is revealed, `lock` is the
 *   hash of that deal's `deal_locked` record. It is never revealed for another.
 */

/** @import { Command, LogRecord, NextDeal, View } from "../types.js" */

import { forBrowser, keepNewest } from "../browser/storage.js";
import { sleep } from "../browser/timers.js";
import { get, randomHex, SPECTATOR } from "../network/api.js";
import { keep, seenAt } from "./evidence.js";
import { firstBroken, sha256 } from "./hashing.js";

const MOST_SECRETS = 300;
const RESEND_AFTER_MS = 1500;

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

/** What a table's next deal needs, in the form that the feed uses. @param {View} view @returns {NextDeal | null} */
export function nextDeal({ id, status, game_number, lock_seq, seq, hash, you }) {
  if (!you || status === "paused") return null;
  const lock = you.reveal && lock_seq ? { seq: lock_seq, head_seq: seq, head_hash: hash } : null;
  return { table: id, game_number, commitment: you.commitment, lock };
}

/** Commits and reveals for a seat. */
export class Contributor {
  #committedIn = -1;
  #hadCommitment = false;
  /** The commitment whose reveal is on its way. @type {string | null} */
  #revealing = null;
  #send;

  /** @param {(command: Command) => Promise<unknown>} send */
  constructor(send) {
    this.#send = send;
  }

  /** Called when another device disconnects, since it may have held the seat's entropy. */
  allowAnotherCommitment() {
    this.#committedIn = -1;
  }

  /**
   * Sends whatever the deal needs from this browser, unless it has been sent.
   * @param {NextDeal | null} deal @param {LogRecord[]} records The table's latest, if they are known.
   */
  async answer(deal, records) {
    if (!deal?.lock) this.#revealing = null; // a reveal that met a pause must be sent again
    // A restore from a backup drops the seat's commitment, so another is needed within the same game.
    if (this.#hadCommitment && !deal?.commitment) this.allowAnotherCommitment();
    this.#hadCommitment = Boolean(deal?.commitment);
    if (!deal) return;
    const secret = secretFor(deal.commitment);
    if (deal.lock) {
      if (secret && this.#revealing !== deal.commitment) await this.#reveal(deal, records);
    } else if ((!secret || secret.lock) && this.#committedIn !== deal.game_number) {
      // Commit only once a game, or two devices would replace each other's commitment without end.
      this.#committedIn = deal.game_number;
      await this.#send({ type: "commit_entropy", commitment: newCommitment() });
    }
  }

  /** @param {NextDeal} deal @param {LogRecord[]} records */
  async #reveal(deal, records) {
    const { table, commitment } = deal;
    this.#revealing = commitment;
    const lock = await lockOf(deal, records).catch((error) => {
      this.#revealing = null;
      throw error;
    });
    if (secretFor(commitment)?.lock) {
      // Another tab has probably just sent it, so this one sends it only if the deal goes on waiting.
      await sleep(RESEND_AFTER_MS);
      if (this.#revealing !== commitment) return;
    }
    const secret = secretFor(commitment);
    if (!lock || !secret) {
      this.#revealing = null;
    } else if ((secret.lock ?? lock.hash) === lock.hash) {
      forBrowser.set(`entropy:${commitment}`, { ...secret, lock: lock.hash });
      keep(table, { game: lock.data.game, seq: lock.seq, hash: lock.hash, entropy: secret.entropy });
      await this.#send({ type: "reveal_entropy", entropy: secret.entropy, commitment: newCommitment() });
    }
  }
}

/**
 * Returns the `deal_locked` record, or null unless its hashes lead to the head that the service named.
 * Entropy is revealed only for a lock that this browser has checked.
 * @param {NextDeal} deal @param {LogRecord[]} known
 */
async function lockOf({ table, game_number, lock: claimed }, known) {
  if (!claimed) return null;
  const before = claimed.seq - 1; // a commit never begins with a lock, so the same update has this one too
  let records = known.filter((record) => record.seq >= before);
  if (records[0]?.seq !== before) {
    const range = { after: before - 1, limit: claimed.head_seq - before + 1 };
    records = (await get(`/v1/tables/${table}/events`, range, SPECTATOR)).items;
  }
  const [previous, lock] = records;
  const isLock = lock?.type === "deal_locked" && lock.data.game === game_number + 1;
  const isAtHead = records.at(-1)?.hash === claimed.head_hash;
  return isLock && isAtHead && !firstBroken(previous, records.slice(1)) ? lock : null;
}

export const LEFT_OUT = "Your reveal was left out of this deal: it came late, or the service dropped it.";

/** @param {View} view */
const sentAReveal = ({ id, game_number }) => seenAt(id, game_number).some(({ entropy }) => entropy);

/** Whether this browser sent a reveal for the latest deal, which was made without it. @param {View} view */
export const wasLeftOut = (view) => Boolean(view.you?.missed_reveal) && sentAReveal(view);

/** A sentence on whether this browser's entropy went into the latest deal. @param {View} view */
export function partInDeal(view) {
  if (wasLeftOut(view)) return LEFT_OUT;
  // What this browser revealed may have been for a lock that a restore cancelled.
  return view.you?.revealed && sentAReveal(view)
    ? "Your own entropy went into this deal, after it was locked."
    : "This deal has no entropy from this browser.";
}
