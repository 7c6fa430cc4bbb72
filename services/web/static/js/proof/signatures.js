/**
 * Checks the service's signed receipts, by the same rules as `croupier verify`, so that it accepts every
 * receipt that this browser keeps. Every usable public key that a receipt names is kept too.
 *
 * @typedef {{kty: string, crv: string, kid: string, x: string}} Jwk
 */

import { ed25519, sha256 } from "../../vendor/noble.js";
import { forBrowser } from "../browser/storage.js";
import { get } from "../network/api.js";

const HEADER = /^\{"alg":"EdDSA","kid":"([\w-]{43})","typ":"JWT"\}$/;
const CLAIMS = /^\{"table":"([\w:-]{1,64})","seq":([1-9]\d{0,15}),"hash":"([0-9a-f]{64})"\}$/;
const POINT_BYTES = 32;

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
  if (signature.length !== 2 * POINT_BYTES || !hasPrimeOrder(signature.slice(0, POINT_BYTES))) return null;
  const key = await keyFor(kid);
  if (!key) return null;
  const [message, point] = [`${parts[0]}.${parts[1]}`, decoded(key.x)].map(bytesOf);
  const isSound = ed25519.verify(bytesOf(signature), message, point, { zip215: false });
  return isSound ? { seq: Number(seq), hash } : null;
}

/** @param {string} kid @returns {Promise<Jwk | undefined>} */
async function keyFor(kid) {
  const kept = forBrowser.get(`key:${kid}`);
  if (isUsable(kept, kid)) return kept;
  const keys = (await get("/.well-known/jwks.json", {}, null))?.keys;
  const found = Array.isArray(keys) ? keys.find((key) => isUsable(key, kid)) : undefined;
  if (found) forBrowser.set(`key:${kid}`, found);
  return found;
}

/** Whether this is an Ed25519 key of prime order, whose thumbprint is `kid`. @param {any} key @param {string} kid */
function isUsable(key, kid) {
  if (key?.kid !== kid || key.kty !== "OKP" || key.crv !== "Ed25519" || typeof key.x !== "string")
    return false;
  const thumbprint = sha256(bytesOf(`{"crv":"Ed25519","kty":"OKP","x":"${key.x}"}`));
  return decoded(kid) === String.fromCharCode(...thumbprint) && hasPrimeOrder(decoded(key.x));
}

/** Ed25519 libraries disagree about other points, and about encodings that aren't canonical. @param {string} binary */
function hasPrimeOrder(binary) {
  try {
    const point = ed25519.Point.fromBytes(bytesOf(binary), false);
    return !point.isSmallOrder() && point.isTorsionFree();
  } catch {
    return false; // it is no point of the curve
  }
}

/**
 * Decodes base64url to a binary string. Returns an empty one unless the encoding is canonical.
 * @param {string} base64url
 */
function decoded(base64url) {
  try {
    const binary = atob(base64url.replaceAll("-", "+").replaceAll("_", "/"));
    const again = btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
    return again === base64url ? binary : "";
  } catch {
    return "";
  }
}

/** @param {string} binary */
const bytesOf = (binary) => Uint8Array.from(binary, (byte) => byte.charCodeAt(0));
