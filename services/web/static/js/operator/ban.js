/** The button that bans a player, with a reason and a length. */

import { field, select } from "../ui/dom.js";
import { bdi } from "../ui/layout.js";
import { reasonField } from "./card.js";
import { postAsOperator } from "./session.js";

const HOUR_MS = 3_600_000;
/** @type {[hours: number, label: string][]} */
const LENGTHS = [
  [1, "An hour"],
  [24, "A day"],
  [7 * 24, "A week"],
  [30 * 24, "30 days"],
  [0, "Until it is lifted"],
];

/** @param {import("./card.js").Offer} offer @param {string} player @param {string} name */
export const banButton = (offer, player, name, label = "Ban") =>
  offer(
    label,
    ({ reason, hours }) => {
      const until = Number(hours) ? Date.now() + Number(hours) * HOUR_MS : null;
      return postAsOperator(`players/${player}/ban`, { reason, until });
    },
    [bdi(name), " is shut out, taken out of every game and tournament, and keeps their ISK."],
    [reasonField("The player sees it."), field("How long", select(LENGTHS, 24, { name: "hours" }))],
  );
