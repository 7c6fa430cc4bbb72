/** Checks the service's signed receipts. Every public key that this browser meets is kept. */

import { ed25519 } from "../../vendor/noble.js";
import { get } from "../api.js";
import { forBrowser } from "../storage.js";

export const knownKeys = () => forBrowser.keys("key:").map(forBrowser.get);

/**
 * The record that a receipt names, or null unless the service signed it for this table.
 * @param {string} receipt @param {string} table @returns {Promise<import("../types.js").Head | null>}
 */
export async function signedHead(receipt, table) {
  const [header = "", payload = "", signature = ""] = receipt.split(".");
  const [{ alg, kid }, claim] = [header, payload].map(jsonIn);
  const key = await keyFor(kid);
  if (!key || alg !== "EdDSA" || claim.table !== table) return null;
  try {
    const message = new TextEncoder().encode(`${header}.${payload}`);
    const isSound = ed25519.verify(bytesOf(signature), message, bytesOf(key.x), { zip215: false });
    return isSound ? { seq: claim.seq, hash: claim.hash } : null;
  } catch {
    return null; // it isn't even shaped like a signature
  }
}

/** @param {string} kid @returns {Promise<{x: string} | null>} */
async function keyFor(kid) {
  if (!forBrowser.get(`key:${kid}`)) {
    /** @type {{keys: {kid: string}[]}} */
    const { keys } = await get("/.well-known/jwks.json", {}, null);
    const found = keys.find((key) => key.kid === kid);
    if (found) forBrowser.set(`key:${kid}`, found);
  }
  return forBrowser.get(`key:${kid}`);
}

/** @param {string} base64url */
const bytesOf = (base64url) =>
  Uint8Array.from(atob(base64url.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));

/** @param {string} base64url @returns {Record<string, any>} */
function jsonIn(base64url) {
  try {
    return Object(JSON.parse(new TextDecoder().decode(bytesOf(base64url))));
  } catch {
    return {};
  }
}
