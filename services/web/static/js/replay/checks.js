/**
 * The checks that a replay shows. The service verifies the rules. This browser recomputes the hash chain
 * itself, and compares it with the receipts that it kept during the game.
 *
 * @typedef {{ok: boolean | null, text: string}} Finding Null where there was nothing to check.
 */

/** @import { Seen } from "/static/client/proof/evidence.js" */
/** @import { Head, LogRecord } from "../types.js" */

import { firstBroken } from "/static/client/proof/hashing.js";
import { keys } from "../network/context.js";
import { LEFT_OUT } from "../proof/part-in-deal.js";
import { h } from "../ui/dom.js";
import { listed } from "../ui/format.js";
import { note } from "../ui/layout.js";

const RESTORED =
  "The table was restored from a backup during this game or just before it. A restore discards the deal that was under way or due next.";

/** @param {Head} previous @param {LogRecord[]} records @returns {Finding} */
export function checkChain(previous, records) {
  const broken = firstBroken(previous, records);
  return broken
    ? { ok: false, text: `Record ${broken.seq} doesn't match its hash or its seal.` }
    : { ok: true, text: `This browser worked out all ${records.length} hashes, and they match.` };
}

/** @param {{table: string, receipt?: string}} header @param {LogRecord[]} records @returns {Promise<Finding>} */
export async function checkSignature({ table, receipt }, records) {
  const [signed, last] = [await keys.signedHead(receipt, table), records.at(-1)];
  return signed && signed.seq === last?.seq && signed.hash === last.hash
    ? { ok: true, text: "The service signed this log." }
    : { ok: false, text: "This log lacks the service's signature." };
}

/** @param {Seen[]} seen Of this game. @param {LogRecord[]} records @returns {Finding} */
export function checkReceipts(seen, records) {
  const last = seen.toSorted((one, other) => one.seq - other.seq).at(-1);
  if (!last) return { ok: null, text: "This browser didn't see the game, so it has no receipt to compare." };
  const hashes = new Set(records.map(({ hash }) => hash));
  const changed = seen.findLast(({ hash }) => !hashes.has(hash));
  const signed = last.receipt ? ", which the service signed" : "";
  return changed
    ? { ok: false, text: `The log has changed since this browser saw record ${changed.seq}.` }
    : { ok: true, text: `The log agrees with the receipt kept here at record ${last.seq}${signed}.` };
}

/**
 * Whether the entropy that this browser revealed is in the deal. `checkReceipts` looks for its lock.
 * @param {Seen[]} seen Of this game. @param {LogRecord} started @param {number | undefined} mine A seat.
 * @returns {Finding[]}
 */
export function checkReveal(seen, { data: { table, revealed = [] } }, mine) {
  const sent = seen.flatMap(({ entropy }) => entropy ?? []);
  const isMine = (/** @type {any} */ { seat, entropy }) => revealed.includes(seat) && sent.includes(entropy);
  if (table.seats.some(isMine)) {
    return [{ ok: true, text: "The entropy that this browser revealed after the lock is in the shuffle." }];
  }
  if (revealed.includes(mine)) {
    const text =
      "The reveal in your name isn't this browser's. Unless you played elsewhere, it protects nobody.";
    return [{ ok: sent.length ? false : null, text }];
  }
  return sent.length ? [{ ok: null, text: LEFT_OUT }] : [];
}

/** @param {any} verdict The service's verification of the game. @returns {Finding[]} */
export function judgement({ ok, seq, reason, deals: [deal], entropy, restores }) {
  if (!ok) return [{ ok, text: `Record ${seq}: ${reason}` }];
  const restored = restores ? [{ ok: null, text: RESTORED }] : [];
  if (!deal)
    return [{ ok: null, text: "The game isn't over, so its cards can't be judged yet." }, ...restored];
  const names = new Map(entropy.map((/** @type {any} */ { player, name }) => [player, name]));
  const named = (/** @type {string[]} */ players) => listed(players.map((player) => names.get(player)));
  let source = "Nobody added fresh entropy, so the service could have chosen this deal.";
  if (deal.revealed.length) {
    source = `The deal was locked, and then took the reveal of ${named(deal.revealed)}.`;
  } else if (deal.last) {
    source = `No reveal went into the deal. The entropy of ${named([deal.last])} came last, so with the seed they could have chosen it.`;
  }
  const withheld = `No reveal came from ${named(deal.missed)}. Withholding one is a choice of two deals.`;
  return [
    { ok, text: "The service decided every deal, move, clock and payout afresh, and all are by the rules." },
    { ok: deal.revealed.length ? true : null, text: source },
    ...(deal.missed.length ? [{ ok: null, text: withheld }] : []),
    ...restored,
  ];
}

/** @param {Finding[]} findings @param {import("../ui/dom.js").Child} download */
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
    note(
      "To judge the rules without trusting the service, run ",
      h("code", {}, "croupier verify"),
      " on the log.",
    ),
    download,
  );
}
