/** Naming a partner, in a game of teams. */

import { playerNamed } from "../account/me.js";
import { inputField } from "../ui/layout.js";

export const partnerField = () =>
  inputField(
    "Your partner's name",
    { name: "partner", maxlength: 64 },
    "They must name you too. Leave it empty to be given a partner.",
  );

/** The id of the player with this name, if one was typed. @param {string} [name] */
export const partnerFrom = async (name) => (name?.trim() ? (await playerNamed(name)).id : undefined);
