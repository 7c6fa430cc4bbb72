/** Who may join this service, and so who can follow a link to it. */

import { get } from "../network/api.js";

/** @type {"open" | "invited" | "closed" | null} */
export let registration = null;

export async function loadClub() {
  registration ??= (await get("/v1/club", {}, null)).registration;
}

/** The start of a sentence about who can open a link. */
export const anyoneWithLink = () => `${registration === "open" ? "Anyone" : "Any member"} with this link`;
