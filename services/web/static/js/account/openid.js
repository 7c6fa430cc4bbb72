/** Sends the player to the OpenID provider, and reads the answer that they come back with. */

import { forTab } from "../browser/storage.js";
import { post, Refusal, randomHex } from "../network/api.js";
import { actionButton } from "../ui/layout.js";
import { providerName } from "./club.js";
import { me } from "./me.js";

/**
 * What this tab keeps while the player is at the provider. `linkTo` is the id of the player to link the login to.
 * @typedef {{secret: string, backTo: string, linkTo: string | null}} Trip
 */

const redirect_uri = `${location.origin}/`;

/** What the provider added to the address. It is taken out at once, and so stays out of the history. */
let answer = new URLSearchParams(location.search);
if (answer.has("state") && (answer.has("code") || answer.has("error")))
  history.replaceState(null, "", "/#/openid");

/** @param {() => string} backTo Gives the fragment of the page to show afterwards. */
export const signInButton = (backTo) =>
  providerName && actionButton(`Sign in with ${providerName}`, () => leave(backTo(), null));

export const linkButton = () =>
  actionButton(`Link your ${providerName} login`, () => leave("#/account", me?.id ?? null));

/** @param {string} backTo @param {string | null} linkTo */
async function leave(backTo, linkTo) {
  const secret = randomHex(32);
  // A player can't undo a link, so it mustn't go to whoever last used the provider in this browser.
  const prompt = linkTo && "login";
  const { url } = await post("/v1/sessions/openid/start", { secret, redirect_uri, prompt }, null);
  forTab.set("openid", { secret, backTo, linkTo });
  location.assign(url);
}

/** Returns the trip that this tab began, once. @returns {Trip | null} */
export function takeTrip() {
  const trip = forTab.get("openid");
  forTab.set("openid", null);
  return trip;
}

/** Trades the provider's answer for an ID token. @param {Trip | null} trip @returns {Promise<string>} */
export async function idTokenFor(trip) {
  const { code, state, error } = Object.fromEntries(answer);
  answer = new URLSearchParams();
  if (!(trip && state)) throw failure("That sign-in is over, or was started in another tab. Start again.");
  // Anyone can write an address, so the words of its error are never shown.
  if (error === "access_denied") throw failure(`The sign-in was cancelled, or ${providerName} refused it.`);
  if (!code) throw failure(`${providerName} couldn't sign you in.`);
  const body = { secret: trip.secret, redirect_uri, code, state };
  return (await post("/v1/sessions/openid/finish", body, null)).id_token;
}

/** @param {string} detail */
const failure = (detail) => new Refusal({ code: "unauthorized", detail });
