/**
 * Whether a game is sound. The service judges it by the rules; this browser, trusting nobody, works the
 * chain out again and holds it against the receipt that it kept at the time.
 *
 * @typedef {import("../types.js").Head} Head
 * @typedef {import("../types.js").LogRecord} LogRecord
 * @typedef {{ok: boolean | null, text: string}} Finding Null where there was nothing to check.
 */

import { h } from "../dom.js";
import { listed } from "../format.js";
import { sha256 } from "./sha256.js";

/** RFC 8785, for the JSON that records hold. @param {any} value @returns {string} */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

/** @param {Head} previous @param {LogRecord[]} records @returns {Finding} */
export function checkChain(previous, records) {
  let digest = previous.hash;
  for (const { hash, secret, ...open } of records) {
    digest = sha256(digest + canonical(open));
    if (digest !== hash || (secret && sha256(canonical(secret)) !== open.seal)) {
      return { ok: false, text: `Record ${open.seq} doesn't match its hash or its seal.` };
    }
  }
  return { ok: true, text: `This browser worked out all ${records.length} hashes, and they match.` };
}

/** @param {Head | undefined} receipt @param {LogRecord[]} records @returns {Finding} */
export function checkReceipt(receipt, records) {
  if (!receipt)
    return { ok: null, text: "This browser didn't see the game, so it has no receipt to compare." };
  return records.some(({ seq, hash }) => seq === receipt.seq && hash === receipt.hash)
    ? { ok: true, text: `The log agrees with the receipt kept here at record ${receipt.seq}.` }
    : { ok: false, text: `The log has changed since this browser saw record ${receipt.seq}.` };
}

/** @param {any} verdict The service's. @returns {Finding[]} */
export function judgement({ ok, seq, reason, games, entropy }) {
  if (!ok) return [{ ok, text: `Record ${seq}: ${reason}` }];
  if (!games) return [{ ok: null, text: "The game isn't over, so its cards can't be judged yet." }];
  const fresh = entropy.flatMap((/** @type {any} */ player) => (player.fresh ? [player.name] : []));
  const caveat = "A seat that knew the seed and added its entropy last could still have chosen the deal.";
  return [
    { ok, text: "The service decided every deal, move, clock and payout afresh, and all are by the rules." },
    fresh.length
      ? { ok: null, text: `The shuffle took fresh entropy from ${listed(fresh)}. ${caveat}` }
      : { ok: null, text: "Nobody added fresh entropy, so the service could have chosen this deal." },
  ];
}

/** @param {Finding[]} findings @param {import("../dom.js").Child} download */
export function findingsPanel(findings, download) {
  const faulty = findings.some(({ ok }) => ok === false);
  const items = findings.map(({ ok, text }) => {
    const [sign, word] = ok === null ? ["–", "Note"] : ok ? ["✓", "Passed"] : ["✗", "Failed"];
    return h(
      "li",
      { class: word.toLowerCase() },
      h("span.tick", { role: "img", "aria-label": word }, sign),
      text,
    );
  });
  return h(
    "section.panel",
    { "data-key": "findings" },
    h("h2", { class: faulty && "failed" }, faulty ? "A fault was found" : "No fault found"),
    h("ul.findings", {}, items),
    h(
      "p.muted",
      {},
      "To judge the rules without trusting the service, run ",
      h("code", {}, "croupier verify"),
      " on the log.",
    ),
    download,
  );
}
