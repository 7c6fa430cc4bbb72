/**
 * Checks the service's signed receipts, by the same rules as `croupier verify`, so that it accepts every
 * receipt that this device keeps.
 */

/** @import { Api } from "../network/api.js" */
/** @import { JsonStore } from "../storage.js" */
/** @import { Head } from "../types.js" */
/** @import { Jwk } from "./ed25519.js" */

import { bytesOf, decoded } from "./binary.js";
import { isUsable, verifies } from "./ed25519.js";

const HEADER = /^\{"alg":"EdDSA","kid":"([\w-]{43})","typ":"JWT"\}$/;
const CLAIMS = /^\{"table":"([\w:-]{1,64})","seq":([1-9]\d{0,15}),"hash":"([0-9a-f]{64})"\}$/;

/**
 * Verifies a receipt for a table, with no request. `keySet` is what `/.well-known/jwks.json` returns.
 * Returns the record that the receipt names, or null if it is invalid.
 * @param {unknown} receipt @param {string} table @param {{keys: readonly unknown[]}} keySet @returns {Head | null}
 */
export function verifyReceipt(receipt, table, keySet) {
  const parsed = parseReceipt(receipt, table);
  if (!parsed) return null;
  const [key] = usableAmong(keySet?.keys, ({ kid }) => kid === parsed.kid);
  return key && verifies(key, parsed.signed, parsed.signature) ? parsed.head : null;
}

/** The service's public keys. Every usable one that a receipt or a checkpoint names is kept. */
export class Keys {
  #api;
  #store;

  /** @param {Api} api @param {JsonStore} store */
  constructor(api, store) {
    this.#api = api;
    this.#store = store;
  }

  /** @returns {Jwk[]} */
  get known() {
    return this.#store.keys("key:").map((name) => this.#store.get(name));
  }

  /** Like `verifyReceipt`, but finds the key itself. @param {unknown} receipt @param {string} table */
  async signedHead(receipt, table) {
    const parsed = parseReceipt(receipt, table);
    if (!parsed) return null;
    return verifyReceipt(receipt, table, { keys: await this.find(({ kid }) => kid === parsed.kid) });
  }

  /**
   * The usable keys that are wanted. If this device has none, it looks among those that the service publishes.
   * @param {(key: Jwk) => boolean} isWanted
   */
  async find(isWanted) {
    const kept = usableAmong(this.known, isWanted);
    if (kept.length) return kept;
    const found = usableAmong((await this.#api.get("/.well-known/jwks.json", {}, null))?.keys, isWanted);
    for (const key of found) this.#store.set(`key:${key.kid}`, key);
    return found;
  }
}

/** The parts of a receipt. Null unless it has the right form, and is for this table. @param {unknown} receipt @param {string} table */
function parseReceipt(receipt, table) {
  const parts = typeof receipt === "string" ? receipt.split(".") : [];
  if (parts.length !== 3) return null;
  const [header, claims, signature] = parts.map(decoded);
  const [, kid] = HEADER.exec(header) ?? [];
  const [, named, seq, hash] = CLAIMS.exec(claims) ?? [];
  if (!kid || named !== table || !Number.isSafeInteger(Number(seq))) return null;
  return { kid, head: { seq: Number(seq), hash }, signed: bytesOf(`${parts[0]}.${parts[1]}`), signature };
}

/** @param {unknown} keys @param {(key: Jwk) => boolean} isWanted @returns {Jwk[]} */
const usableAmong = (keys, isWanted) =>
  Array.isArray(keys) ? keys.filter((key) => key && isWanted(key) && isUsable(key)) : [];
