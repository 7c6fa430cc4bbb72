/** The button on a player's card with which the operator erases their account. */

import { bdi } from "../ui/layout.js";
import { reasonField } from "./card.js";
import { because, change } from "./session.js";

const EFFECTS =
  " leaves every table and tournament, and can never sign in again. Their name, password, chat and inbox are deleted. Their games stay, under “Former player”. This can't be undone.";

/** @param {import("./card.js").Offer} offer @param {string} id @param {string} name */
export const eraseButton = (offer, id, name) =>
  offer(
    "Erase",
    ({ reason }) => change("DELETE", because(`players/${id}`, reason)),
    [bdi(name), EFFECTS],
    reasonField("For the record of what staff have done. A reason that holds their name is dropped."),
  );
