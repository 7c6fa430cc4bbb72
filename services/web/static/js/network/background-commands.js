/** Sends the commands that are waiting in the outboxes of tables other than the one on screen. */

import { ENTROPY_COMMANDS } from "../proof/entropy.js";
import { deferralsOf } from "../table/waiting.js";
import { tell } from "../ui/toast.js";
import { get, ignoreRefusal } from "./api.js";
import { Connection } from "./connection.js";
import { Outbox, tablesWithOutbox } from "./outbox.js";

/** @param {string | undefined} shown The table on screen, whose page sends its own. @param {AbortSignal} signal */
export function sendWaitingCommands(shown, signal) {
  for (const table of tablesWithOutbox()) {
    if (table === shown) continue;
    deliver(table, signal).catch(ignoreRefusal); // the next page tries again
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
  const ignore = () => {};
  new Connection(table, outbox, { update: ignore, refused: ignore, changed: ignore }, done.signal);
}
