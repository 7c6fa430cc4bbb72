/** The button on a player's card with which the operator erases their account. */

/** @import { Child } from "../ui/dom.js" */

import { bdi, inputField } from "../ui/layout.js";
import { change } from "./session.js";

const EFFECTS =
  " leaves every table and tournament, and can never sign in again. Their name, password, chat and inbox are deleted. Their games stay, under “Former player”. This can't be undone.";
const REASON_HINT = "For the record of what staff have done. A reason that holds their name is dropped.";

/**
 * @param {(label: string, action: (values: Record<string, string>) => Promise<unknown>, effect: Child, fields: Child) => Node} offer
 * @param {string} id @param {string} name
 */
export const eraseButton = (offer, id, name) =>
  offer(
    "Erase",
    ({ reason = "" }) => change("DELETE", `players/${id}?${new URLSearchParams({ reason })}`),
    [bdi(name), EFFECTS],
    inputField("Reason", { name: "reason", maxlength: 500, autocomplete: "off" }, REASON_HINT),
  );
