/** Leaving, and sitting out, at a table that isn't on screen. */

/** @import { Command, View } from "../types.js" */

import { unanswered } from "/static/client/network/outbox.js";
import { refresh } from "../account/me.js";
import { get, post } from "../network/api.js";
import { context } from "../network/context.js";
import { isk } from "../ui/format.js";
import { actionButton } from "../ui/layout.js";
import { tell } from "../ui/toast.js";
import { askToLeave, willBeDealtIn } from "./leaving.js";
import { readSeatFacts } from "./seat-facts.js";
import { ownSeat } from "./seating.js";

/** The latest warning's table, and a button that is on the page while it is shown. @type {{table: string, control: Element} | null} */
let warning = null;

/** @param {View} view @param {import("../ui/dom.js").Props} [props] */
export function leaveButton({ id, name }, props) {
  async function reread() {
    /** @type {View} */
    const view = await get(`/v1/tables/${id}`);
    await readSeatFacts(view);
    return view;
  }

  /** @param {Command} command */
  async function send(command) {
    await post(`/v1/tables/${id}/commands`, command);
    if (command.type !== "leave") return;
    tell(`You have left ${name}.`);
    await refresh();
    dispatchEvent(new Event("feed")); // so that a list of the player's seats is read again
  }

  return actionButton("Leave", async () => askToLeave({ view: await reread(), send }, reread), props);
}

/** Tells a player who has gone to another page that their table goes on taking stakes. @param {View} view */
export function warnOfStakes(view) {
  const isStopping = unanswered(context, view.id).some(({ type }) => ["leave", "sit_out"].includes(type));
  const canPay = (ownSeat(view)?.stack ?? 0) >= view.entry_fee;
  if (!view.entry_fee || !canPay || !willBeDealtIn(view) || isStopping) return;
  const sitOut = async () => {
    await post(`/v1/tables/${view.id}/commands`, { type: "sit_out" });
    tell(`You are sitting out at ${view.name}, from its next game.`);
    dispatchEvent(new Event("feed"));
  };
  warning = { table: view.id, control: leaveButton(view) };
  tell(
    `You are still seated at ${view.name}, and paying ${isk(view.entry_fee)} a game.`,
    actionButton("Sit out", sitOut),
    warning.control,
  );
}

/** Hides the warning about a table, if it is still shown when the player comes back. @param {string} table */
export function withdrawWarning(table) {
  if (warning?.table === table && warning.control.isConnected) tell("");
}
