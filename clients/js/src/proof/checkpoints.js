/**
 * Parses and checks the journal's signed checkpoints and proofs, which are in C2SP's text formats.
 *
 * @typedef {object} Checkpoint The service's statement of its journal's size and Merkle root.
 * @property {string} note The whole of it, with its signatures.
 * @property {string} text The part that is signed.
 * @property {string} origin The journal's name.
 * @property {number} size
 * @property {string} root
 * @property {string[]} signatures Those made in the origin's name, each after its key's id.
 */

/** @import { Jwk } from "./ed25519.js" */

import { bytesOf, decoded, digestOf } from "./binary.js";
import { verifies } from "./ed25519.js";
import { includes, isExtension } from "./merkle.js";

export const LONGEST_NOTE = 8000; // characters; the service's own have about 200

const KEY_ID_BYTES = 4;
const [NUMBER, DIGIT] = ["0|[1-9][0-9]{0,14}", "[A-Za-z0-9+/]"];
const [HASH, BASE64] = [`${DIGIT}{43}=`, `(?:${DIGIT}{4})+(?:${DIGIT}{2}==|${DIGIT}{3}=)?`];
const [LINE, NAME] = ["[^\\x00-\\x1f\\p{Cs}]+", "[^\\s+\\x00-\\x1f\\p{Cs}]+"];
const NOTE = new RegExp(
  `^((${NAME})\n(${NUMBER})\n(${HASH})\n(?:${LINE}\n)*)\n((?:— ${NAME} ${BASE64}\n)+)$`,
  "u",
);
const PROOF = new RegExp(
  `^c2sp\\.org/tlog-proof@v1\n(?:extra [\\w+/=]*\n)?index (${NUMBER})\n((?:${HASH}\n)*)\n`,
);
const ONE_HASH = new RegExp(`^${HASH}$`);

/**
 * The checkpoint in a signed note, or null if it hasn't the right form. Its signature isn't checked.
 * @param {unknown} note @returns {Checkpoint | null}
 */
export function parseCheckpoint(note) {
  const found = typeof note === "string" && note.length <= LONGEST_NOTE && NOTE.exec(note);
  if (!found) return null;
  const [, text, origin, size, root, signed] = found;
  const signatures = linesOf(signed).flatMap((line) => {
    const [, name, signature] = line.split(" ");
    return name === origin ? atob(signature) : [];
  });
  return { note, text, origin, size: Number(size), root: atob(root), signatures };
}

/** The checkpoint's signatures that claim to be by this key. @param {Checkpoint} checkpoint @param {Jwk} key */
export function signaturesBy({ origin, signatures }, key) {
  const named = Uint8Array.of(...utf8(`${origin}\n\x01`), ...bytesOf(decoded(key.x)));
  const id = digestOf(named).slice(0, KEY_ID_BYTES);
  return signatures.flatMap((one) => (one.startsWith(id) ? one.slice(KEY_ID_BYTES) : []));
}

/**
 * Whether one of these usable keys signed the checkpoint, and no signature by any of them is bad.
 * @param {Checkpoint} checkpoint @param {Jwk[]} keys
 */
export function isSigned(checkpoint, keys) {
  const verdicts = keys.flatMap((key) =>
    signaturesBy(checkpoint, key).map((signature) => verifies(key, utf8(checkpoint.text), signature)),
  );
  return verdicts.length > 0 && verdicts.every(Boolean);
}

/**
 * Where a `tlog-proof` shows the record to be, under this very checkpoint. Null if it shows nothing.
 * @param {Checkpoint} checkpoint @param {string} recordHash @param {unknown} proof
 */
export function provedPosition(checkpoint, recordHash, proof) {
  const found = typeof proof === "string" && PROOF.exec(proof);
  if (!found || proof.slice(found[0].length) !== checkpoint.note) return null;
  const [position, path] = [Number(found[1]), linesOf(found[2]).map((hash) => atob(hash))];
  return includes(checkpoint, position, recordHash, path) ? position : null;
}

/**
 * A sentence on why the offered checkpoint doesn't follow from the kept one, or null if it does.
 * @param {Checkpoint} kept @param {Checkpoint} offered @param {any[]} consistency
 */
export function whyInconsistent(kept, offered, consistency) {
  if (offered.origin !== kept.origin) return "The service has replaced its journal with another.";
  if (offered.size < kept.size) return `The journal has shrunk from ${kept.size} entries to ${offered.size}.`;
  const path = consistency.map((hash) => (typeof hash === "string" && ONE_HASH.test(hash) ? atob(hash) : ""));
  if (path.every(Boolean) && isExtension(offered, kept, path)) return null;
  return offered.size === kept.size
    ? "The journal has as many entries as before, but they have changed."
    : "The service couldn't prove that the journal still has its earlier entries, in the same order.";
}

/** @param {string} text Each of its lines ends with a newline. */
const linesOf = (text) => text.split("\n").slice(0, -1);

/** @param {string} text */
const utf8 = (text) => new TextEncoder().encode(text);
