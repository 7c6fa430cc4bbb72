/**
 * Checks the service's keys and signatures, by the same strict rules as `croupier verify`.
 *
 * @typedef {{kty: string, crv: string, kid: string, x: string}} Jwk
 */

import { ed25519 } from "../vendor/noble.js";
import { bytesOf, decoded, digestOf } from "./binary.js";

const POINT_BYTES = 32;

/** Whether this is an Ed25519 key of prime order, whose `kid` is its thumbprint. @param {any} key */
export function isUsable(key) {
  if (key?.kty !== "OKP" || key.crv !== "Ed25519" || typeof key.x !== "string") return false;
  const thumbprint = digestOf(bytesOf(`{"crv":"Ed25519","kty":"OKP","x":"${key.x}"}`));
  return decoded(key.kid) === thumbprint && hasPrimeOrder(decoded(key.x));
}

/** @param {Jwk} key A usable one. @param {Uint8Array} message @param {string} signature A binary string. */
export const verifies = (key, message, signature) =>
  signature.length === 2 * POINT_BYTES &&
  hasPrimeOrder(signature.slice(0, POINT_BYTES)) &&
  ed25519.verify(bytesOf(signature), message, bytesOf(decoded(key.x)), { zip215: false });

/** Ed25519 libraries disagree about other points, and about encodings that aren't canonical. @param {string} binary */
function hasPrimeOrder(binary) {
  try {
    const point = ed25519.Point.fromBytes(bytesOf(binary), false);
    return !point.isSmallOrder() && point.isTorsionFree();
  } catch {
    return false; // it is no point of the curve
  }
}
