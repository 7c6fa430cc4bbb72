/** Naming a partner, in a game of teams. */

import { playerNamed } from "../account/me.js";
import { field, h } from "../ui/dom.js";

export const partnerField = () =>
  field(
    "Your partner's name",
    h("input", { name: "partner", maxlength: 64 }),
    "They must name you too. Leave it empty to be given a partner.",
  );

/** The id of the player with this name, if one was typed. @param {string} [name] */
export const partnerFrom = async (name) => (name?.trim() ? (await playerNamed(name)).id : undefined);
