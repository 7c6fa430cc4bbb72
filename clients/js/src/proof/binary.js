/** Binary strings, which have a character for each byte and so can be joined and compared. */

import { sha256 } from "../vendor/noble.js";

/** @param {string} binary */
export const bytesOf = (binary) => Uint8Array.from(binary, (byte) => byte.charCodeAt(0));

/** SHA-256, as a binary string. @param {Uint8Array} bytes */
export const digestOf = (bytes) => String.fromCharCode(...sha256(bytes));

/**
 * Decodes base64url to a binary string. Returns an empty one unless the encoding is canonical.
 * @param {string} base64url
 */
export function decoded(base64url) {
  try {
    const binary = atob(base64url.replaceAll("-", "+").replaceAll("_", "/"));
    const again = btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
    return again === base64url ? binary : "";
  } catch {
    return "";
  }
}
