/** Decides when the journal is checked. Games are checked in batches, to cost the service little. */

/** @import { Timer } from "../timers.js" */
/** @import { JournalChecker } from "./journal-checker.js" */
/** @import { JournalStore, Settled } from "./journal-store.js" */

import { isReported } from "./journal-store.js";

const AFTER_GAME_MS = 3000; // by when a game is normally in the journal
const BETWEEN_CHECKS_MS = 300_000;
const JITTER_MS = 500; // so that of two tabs, one sees that the other has begun

export class JournalSchedule {
  /** @type {Timer} */
  #timer;
  #dueAt = Infinity;
  #isStopped = false;
  #checker;
  #store;
  #checked;

  /** @param {JournalChecker} checker @param {JournalStore} store @param {() => void} checked */
  constructor(checker, store, checked) {
    this.#checker = checker;
    this.#store = store;
    this.#checked = checked;
  }

  /** Notes a game to be looked for in the journal. @param {Settled} game */
  expect(game) {
    this.#store.addGame(game);
    this.#checkWhenDue();
  }

  /** Checks any pending games in a few seconds, however recent the last check was. */
  checkSoon() {
    this.#checkIn(0);
  }

  stop() {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  #checkWhenDue() {
    const sinceMs = Math.max(0, Date.now() - this.#store.checkedAt());
    this.#checkIn(Math.max(0, BETWEEN_CHECKS_MS - sinceMs));
  }

  /** Sets the timer, unless it is due sooner already. @param {number} ms */
  #checkIn(ms) {
    const waitMs = ms + AFTER_GAME_MS + Math.random() * JITTER_MS;
    if (this.#isStopped || !this.#hasWork() || performance.now() + waitMs >= this.#dueAt) return;
    const lastCheck = this.#store.checkedAt();
    this.#dueAt = performance.now() + waitMs;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      this.#dueAt = Infinity;
      if (this.#hasWork() && this.#store.checkedAt() === lastCheck) await this.#checker.check();
      this.#checked();
      this.#checkWhenDue();
    }, waitMs);
    Object(this.#timer).unref?.(); // in Node, a check that is due doesn't keep the program running
  }

  /** A game that has been reported is only asked about together with others. */
  #hasWork() {
    return !this.#store.pendingGames().every(isReported);
  }
}
