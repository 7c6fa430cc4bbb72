/**
 * Checks the service's signed receipts, by the same rules as `croupier verify`, so that it accepts every
 * receipt that this browser keeps. Every usable public key that a receipt or a checkpoint names is kept too.
 */

/** @import { Jwk } from "./ed25519.js" */

import { forBrowser } from "../browser/storage.js";
import { get } from "../network/api.js";
import { bytesOf, decoded } from "./binary.js";
import { isUsable, verifies } from "./ed25519.js";

const HEADER = /^\{"alg":"EdDSA","kid":"([\w-]{43})","typ":"JWT"\}$/;
const CLAIMS = /^\{"table":"([\w:-]{1,64})","seq":([1-9]\d{0,15}),"hash":"([0-9a-f]{64})"\}$/;

export const knownKeys = () => forBrowser.keys("key:").map(forBrowser.get);

/**
 * Verifies a receipt for this table. Returns the record that it names, or null if it is invalid.
 * @param {unknown} receipt @param {string} table @returns {Promise<import("../types.js").Head | null>}
 */
export async function signedHead(receipt, table) {
  const parts = typeof receipt === "string" ? receipt.split(".") : [];
  if (parts.length !== 3) return null;
  const [header, claims, signature] = parts.map(decoded);
  const [, kid] = HEADER.exec(header) ?? [];
  const [, named, seq, hash] = CLAIMS.exec(claims) ?? [];
  if (!kid || named !== table || !Number.isSafeInteger(Number(seq))) return null;
  const [key] = await findKeys((one) => one.kid === kid);
  const isSound = key && verifies(key, bytesOf(`${parts[0]}.${parts[1]}`), signature);
  return isSound ? { seq: Number(seq), hash } : null;
}

/**
 * The usable keys that are wanted. If this browser has none, it looks among those that the service publishes.
 * @param {(key: Jwk) => boolean} isWanted @returns {Promise<Jwk[]>}
 */
export async function findKeys(isWanted) {
  const among = (/** @type {any[]} */ keys) => keys.filter((key) => key && isWanted(key) && isUsable(key));
  const kept = among(knownKeys());
  if (kept.length) return kept;
  const published = (await get("/.well-known/jwks.json", {}, null))?.keys;
  const found = Array.isArray(published) ? among(published) : [];
  for (const key of found) forBrowser.set(`key:${key.kid}`, key);
  return found;
}
