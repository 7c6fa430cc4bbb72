/** Decides when the journal is checked. Games are checked in batches, to cost the service little. */

import { checkJournal } from "./journal-checker.js";
import { addGame, checkedAt, isReported, pendingGames } from "./journal-store.js";
import { warnOfJournalFaults } from "./journal-warning.js";

const AFTER_GAME_MS = 3000; // by when a game is normally in the journal
const BETWEEN_CHECKS_MS = 300_000;
const JITTER_MS = 500; // so that of two tabs, one sees that the other has begun

let timer = 0;
let dueAt = Infinity;

/** Notes a game to be looked for in the journal. @param {import("./journal-store.js").Settled} game */
export function expectInJournal(game) {
  addGame(game);
  checkWhenDue();
}

/** Checks any pending games in a few seconds, however recent the last check was. */
export const checkJournalSoon = () => checkIn(0);

function checkWhenDue() {
  const sinceMs = Math.max(0, Date.now() - checkedAt());
  checkIn(Math.max(0, BETWEEN_CHECKS_MS - sinceMs));
}

/** Sets the timer, unless it is due sooner already. @param {number} ms */
function checkIn(ms) {
  const waitMs = ms + AFTER_GAME_MS + Math.random() * JITTER_MS;
  if (!hasWork() || performance.now() + waitMs >= dueAt) return;
  const lastCheck = checkedAt();
  dueAt = performance.now() + waitMs;
  clearTimeout(timer);
  timer = setTimeout(async () => {
    dueAt = Infinity;
    if (hasWork() && checkedAt() === lastCheck) await checkJournal();
    warnOfJournalFaults();
    checkWhenDue();
  }, waitMs);
}

/** A game that has been reported is only asked about together with others. */
const hasWork = () => !pendingGames().every(isReported);
