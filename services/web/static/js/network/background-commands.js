/** Sends the commands that are waiting in the outboxes of tables other than the one on screen. */

import { Connection } from "/static/client/network/connection.js";
import { Outbox, tablesWithOutbox } from "/static/client/network/outbox.js";
import { ENTROPY_COMMANDS } from "/static/client/proof/entropy.js";
import { waitingRules } from "../table/waiting.js";
import { tell } from "../ui/toast.js";
import { get, ignoreRefusal } from "./api.js";
import { context } from "./context.js";

/** @param {string | undefined} shown The table on screen, whose page sends its own. @param {AbortSignal} signal */
export function sendWaitingCommands(shown, signal) {
  for (const table of tablesWithOutbox(context)) {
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
  const outbox = new Outbox(context, table, {
    ...waitingRules(game),
    closed({ type }, refusal) {
      if (refusal && !ENTROPY_COMMANDS.includes(type)) tell(`At ${name}: ${refusal.message}`);
      if (!outbox.commands.length) done.abort();
    },
  });
  const ignore = () => {};
  new Connection(context.api, outbox, {}, { update: ignore, refused: ignore, lost: ignore }, done.signal);
}
