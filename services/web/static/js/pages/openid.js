/** Where a player comes back from the OpenID provider: it signs them in, or links their login. */

import { providerName } from "../account/club.js";
import { knownPassword } from "../account/credentials.js";
import { me, signInAs } from "../account/me.js";
import { idTokenFor, takeTrip } from "../account/openid.js";
import { call, post, Refusal } from "../network/api.js";
import { form, h, submit } from "../ui/dom.js";
import { attempt, tell } from "../ui/toast.js";

/** @param {import("../types.js").Visit} visit */
export async function openIdPage({ draw }) {
  const trip = takeTrip();
  const backTo = trip?.backTo ?? "#/";

  /** @param {string} id_token @param {string} [password] */
  async function link(id_token, password) {
    await call("PUT", "/v1/me/openid", { id_token, password });
    tell(`You can now sign in with ${providerName}.`);
    location.replace(backTo);
  }

  /** @param {string} idToken */
  function askForPassword(idToken) {
    const title = `Link your ${providerName} login`;
    const confirm = attempt((/** @type {Record<string, string>} */ { password }) => link(idToken, password));
    const fields = [h("h1", {}, title), knownPassword("Your password for this card room", "password")];
    draw(title, h(".panel.narrow", {}, form("stacked", confirm, fields, submit("Link"))));
  }

  /** @param {string} why */
  function sayWhyNot(why) {
    const title = trip?.linkTo ? "Your login wasn't linked" : "That sign-in didn't work";
    const back = h("a.button", { href: backTo }, "Go back");
    draw(title, h(".panel.narrow", {}, h("h1", {}, title), h("p", {}, why), back));
  }

  if (trip?.linkTo && trip.linkTo !== me?.id) return sayWhyNot("This browser has changed players meanwhile.");
  try {
    const id_token = await idTokenFor(trip);
    if (trip?.linkTo) return me?.has_password ? askForPassword(id_token) : await link(id_token);
    await signInAs(async () => (await post("/v1/sessions", { id_token }, null)).token);
    location.replace(backTo);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    sayWhyNot(error.message);
  }
}
