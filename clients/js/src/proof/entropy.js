/**
 * This device's part in each deal: it commits to secret entropy, and reveals it once the deal is locked.
 *
 * @typedef {{entropy: string, at: number, lock?: string}} Secret Once the entropy is revealed, `lock` is the
 *   hash of that deal's `deal_locked` record. It is never revealed for another.
 */

/** @import { Context } from "../context.js" */
/** @import { Api } from "../network/api.js" */
/** @import { JsonStore } from "../storage.js" */
/** @import { Command, Record as LogRecord, NextDeal, View } from "../types.js" */

import { randomHex, SPECTATOR } from "../network/api.js";
import { sleep } from "../timers.js";
import { firstBroken, sha256 } from "./hashing.js";

const MOST_SECRETS = 300;
const RESEND_AFTER_MS = 1500;

export const ENTROPY_COMMANDS = ["commit_entropy", "reveal_entropy"];

/** The entropy behind each of this device's commitments. */
export class Secrets {
  #store;

  /** @param {JsonStore} store */
  constructor(store) {
    this.#store = store;
  }

  /** A commitment to new entropy, which is stored first so that it outlives the page. */
  newCommitment() {
    const entropy = randomHex();
    const commitment = sha256(entropy);
    this.#store.keepNewest(this.#store.keys("entropy:"), MOST_SECRETS);
    this.set(commitment, { entropy, at: Date.now() });
    return commitment;
  }

  /** @param {string | null} commitment @returns {Secret | null} */
  get(commitment) {
    return this.#store.get(`entropy:${commitment}`);
  }

  /** @param {string | null} commitment @param {Secret} secret */
  set(commitment, secret) {
    this.#store.set(`entropy:${commitment}`, secret);
  }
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
  #context;
  #send;

  /** @param {Context} context @param {(command: Command) => Promise<unknown>} send */
  constructor(context, send) {
    this.#context = context;
    this.#send = send;
  }

  /** Called when another device disconnects, since it may have held the seat's entropy. */
  allowAnotherCommitment() {
    this.#committedIn = -1;
  }

  /**
   * Sends whatever the deal needs from this device, unless it has been sent.
   * @param {NextDeal | null} deal @param {LogRecord[]} records The table's latest, if they are known.
   */
  async answer(deal, records) {
    if (!deal?.lock) this.#revealing = null; // a reveal that met a pause must be sent again
    // A restore from a backup drops the seat's commitment, so another is needed within the same game.
    if (this.#hadCommitment && !deal?.commitment) this.allowAnotherCommitment();
    this.#hadCommitment = Boolean(deal?.commitment);
    if (!deal) return;
    const secret = this.#context.secrets.get(deal.commitment);
    if (deal.lock) {
      if (secret && this.#revealing !== deal.commitment) await this.#reveal(deal, records);
    } else if ((!secret || secret.lock) && this.#committedIn !== deal.game_number) {
      // Commit only once a game, or two devices would replace each other's commitment without end.
      this.#committedIn = deal.game_number;
      await this.#send({ type: "commit_entropy", commitment: this.#context.secrets.newCommitment() });
    }
  }

  /** @param {NextDeal} deal @param {LogRecord[]} records */
  async #reveal(deal, records) {
    const { api, evidence, secrets } = this.#context;
    const { table, commitment } = deal;
    this.#revealing = commitment;
    const lock = await lockOf(api, deal, records).catch((error) => {
      this.#revealing = null;
      throw error;
    });
    if (secrets.get(commitment)?.lock) {
      // Another tab has probably just sent it, so this one sends it only if the deal goes on waiting.
      await sleep(RESEND_AFTER_MS);
      if (this.#revealing !== commitment) return;
    }
    const secret = secrets.get(commitment);
    if (!lock || !secret) {
      this.#revealing = null;
    } else if ((secret.lock ?? lock.hash) === lock.hash) {
      secrets.set(commitment, { ...secret, lock: lock.hash });
      evidence.keep(table, { game: lock.data.game, seq: lock.seq, hash: lock.hash, entropy: secret.entropy });
      await this.#send({
        type: "reveal_entropy",
        entropy: secret.entropy,
        commitment: secrets.newCommitment(),
      });
    }
  }
}

/**
 * Returns the `deal_locked` record, or null unless its hashes lead to the head that the service named.
 * Entropy is revealed only for a lock that this device has checked.
 * @param {Api} api @param {NextDeal} deal @param {LogRecord[]} known
 */
async function lockOf(api, { table, game_number, lock: claimed }, known) {
  if (!claimed) return null;
  const before = claimed.seq - 1; // a commit never begins with a lock, so the same update has this one too
  let records = known.filter((record) => record.seq >= before);
  if (records[0]?.seq !== before) {
    const range = { after: before - 1, limit: claimed.head_seq - before + 1 };
    records = (await api.get(`/v1/tables/${table}/events`, range, SPECTATOR)).items;
  }
  const [previous, lock] = records;
  const isLock = lock?.type === "deal_locked" && lock.data.game === game_number + 1;
  const isAtHead = records.at(-1)?.hash === claimed.head_hash;
  return isLock && isAtHead && !firstBroken(previous, records.slice(1)) ? lock : null;
}
