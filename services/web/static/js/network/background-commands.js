/** Sends what waits in the outboxes of tables that the player isn't looking at. */

import { ENTROPY_COMMANDS } from "../proof/entropy.js";
import { deferralsOf } from "../table/waiting.js";
import { tell } from "../ui/notice.js";
import { get, Refusal } from "./api.js";
import { Connection } from "./connection.js";
import { Outbox, tablesWithOutbox } from "./outbox.js";

/** @param {string | undefined} shown The table that sees to its own. @param {AbortSignal} signal */
export function sendCouriers(shown, signal) {
  for (const table of tablesWithOutbox()) {
    if (table === shown) continue;
    deliver(table, signal).catch((error) => {
      if (!(error instanceof Refusal)) throw error; // or else it waits for the next page
    });
  }
}

/** @param {string} table @param {AbortSignal} signal */
async function deliver(table, signal) {
  const { game, name } = await get(`/v1/tables/${table}`);
  if (signal.aborted) return;
  const done = new AbortController();
  signal.addEventListener("abort", () => done.abort());
  const outbox = new Outbox(table, deferralsOf(game), ({ type }, refusal) => {
    if (refusal && !ENTROPY_COMMANDS.includes(type)) tell(`At ${name}: ${refusal.message}`);
    if (!outbox.commands.length) done.abort();
  });
  const unheeded = () => {};
  new Connection(table, outbox, { update: unheeded, refused: unheeded, changed: unheeded }, done.signal);
}
