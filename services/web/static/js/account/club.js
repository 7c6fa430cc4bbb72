/** Who may join this service, and so who can follow a link to it. */

import { get } from "../network/api.js";

/** @type {"open" | "invited" | "closed" | null} */
export let registration = null;

/** The name of the OpenID provider that players can sign in with, if any. @type {string | null} */
export let providerName = null;

export async function loadClub() {
  if (!registration) ({ registration, openid_provider: providerName } = await get("/v1/club", {}, null));
}

/** The start of a sentence about who can open a link. */
export const anyoneWithLink = () => `${registration === "open" ? "Anyone" : "Any member"} with this link`;
