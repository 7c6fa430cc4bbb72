/** The log's hashes. They come from a library, since a page served over plain HTTP has no WebCrypto. */

/** @import { Head, Record as LogRecord } from "../types.js" */

import * as noble from "../vendor/noble.js";

/** @param {string} text */
export const sha256 = (text) => noble.bytesToHex(noble.sha256(new TextEncoder().encode(text)));

/** RFC 8785, for the JSON that records hold. @param {any} value @returns {string} */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

/** The first record that doesn't match its hash or its seal. @param {Head} previous @param {LogRecord[]} records */
export function firstBroken(previous, records) {
  let digest = previous.hash;
  return records.find(({ hash, secret, ...open }) => {
    digest = sha256(digest + canonical(open));
    return digest !== hash || (secret && sha256(canonical(secret)) !== open.seal);
  });
}
