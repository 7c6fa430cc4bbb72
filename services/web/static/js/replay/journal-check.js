/**
 * A replay's check that its game is in the journal.
 *
 * @typedef {{findings: Finding[], proof?: string}} JournalCheck `proof` is a `tlog-proof` that is sound.
 */

/** @import { Answer } from "/static/client/proof/journal-checker.js" */
/** @import { Finding } from "./checks.js" */

import { isReported } from "/static/client/proof/journal-store.js";
import { journalChecker, journalSchedule, journalStore } from "../network/context.js";

const RESTORE_LOOKS_THE_SAME = "An honest restore from a backup looks the same.";

/** @type {JournalCheck} */
export const UNDER_WAY = { findings: [{ ok: null, text: "Looking for this game in the journal…" }] };

/** @param {import("./recording.js").Recording} recording @returns {Promise<JournalCheck>} */
export async function checkInJournal({ table, game, records, mine }) {
  const hash = records.find(({ type, data }) => type === "game_settled" && data.number === game)?.hash;
  if (!hash)
    return { findings: [{ ok: null, text: "The game isn't settled, so it isn't in the journal yet." }] };
  const answer = await journalChecker.check(hash);
  const { position, proof } = answer?.proofs.get(hash) ?? {};
  const isProved = typeof position === "number";
  if (!isProved && mine !== undefined) journalSchedule.expect({ table, game, hash });
  const changedBefore = !answer?.fault && journalStore.faults().some(({ kind }) => kind === "changed");
  const text = `This browser saw the journal change at an earlier check. ${RESTORE_LOOKS_THE_SAME}`;
  return {
    findings: [findingFrom(answer, hash), ...(changedBefore ? [{ ok: null, text }] : [])],
    proof: isProved ? proof : undefined,
  };
}

/** @param {Answer | null} answer @param {string} hash @returns {Finding} */
function findingFrom(answer, hash) {
  if (!answer) return { ok: null, text: "The journal can't be checked just now." };
  const { fault, wasCompared, proofs } = answer;
  if (fault) return { ok: false, text: wasCompared ? `${fault} ${RESTORE_LOOKS_THE_SAME}` : fault };
  const position = proofs.get(hash)?.position;
  if (position === null)
    return { ok: false, text: "The service's proof that this game is in the journal is wrong." };
  if (position === undefined) {
    const game = journalStore.pendingGame(hash);
    return game && isReported(game)
      ? {
          ok: false,
          text: "This game still isn't in the journal. The journal may be late, or may have left it out.",
        }
      : { ok: null, text: "This game isn't in the journal yet. That usually takes a few seconds." };
  }
  const checkpoint = wasCompared
    ? "is consistent with the one this browser kept"
    : "this browser now keeps, as its first";
  return {
    ok: true,
    text: `This game is entry ${position} of the journal, under a signed checkpoint that ${checkpoint}.`,
  };
}
