/** Signing in by password, through the OpenID provider, or by recovery code. */

import { providerName, registration } from "../account/club.js";
import { knownPassword, nameInput, newPassword, signInAfresh } from "../account/credentials.js";
import { forgetLink } from "../account/link-codes.js";
import { isGuest, me, signInAs } from "../account/me.js";
import { signInButton } from "../account/openid.js";
import { post } from "../network/api.js";
import { ask } from "../ui/dialog.js";
import { button, field, form, h, submit } from "../ui/dom.js";
import { bdi, note } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";

const WORTH_RETURNING_TO = /^#\/(join$|(table|replay|player|tournaments?|match|leaderboard)\b)/;

let cameFrom = "#/";

addEventListener("hashchange", ({ oldURL }) => {
  const { hash } = new URL(oldURL);
  cameFrom = WORTH_RETURNING_TO.test(hash) ? hash : "#/";
});

/** @param {import("../types.js").Visit} visit */
export async function signInPage({ draw }) {
  const goBack = () => location.replace(cameFrom);
  draw("Sign in", h(".panel.narrow", {}, signInForm(goBack, h("h1", {}, "Sign in")), newHere()));
}

/** @param {() => unknown} done @param {Node} heading */
export function signInForm(done, heading) {
  const signIn = attempt(async (/** @type {Record<string, string>} */ values) => {
    await signInAs(async () => (await post("/v1/sessions", values, null)).token);
    done();
  });
  const backTo = () => (location.hash === "#/sign-in" ? cameFrom : location.hash || "#/");
  return form(
    "stacked",
    signIn,
    heading,
    me && isGuest(me) && warnGuest(me.name),
    signInButton(backTo),
    nameInput(),
    knownPassword("Password", "password"),
    submit("Sign in"),
    button("Forgot your password?", askForCode, { class: "quiet" }),
  );
}

/** @param {string} name */
function warnGuest(name) {
  const link = h("a", { href: "#/account" }, `link your ${providerName} login`);
  const wayOut = providerName && [" To keep that player, ", link, " instead."];
  return h("p", {}, "This browser will forget ", bdi(name), ", who has no password.", wayOut);
}

/** Tells someone with no account how to get one. */
export function newHere() {
  if (providerName && registration === "closed")
    return note(`New here? Sign in with ${providerName} to join.`);
  if (providerName && registration === "invited")
    return note(`New here? Sign in with ${providerName} to join, or `, enterCode("enter an invitation"), ".");
  if (registration === "closed") return note("This club isn't taking new members.");
  if (registration === "open")
    return note("New here? Just ", h("a", { href: "#/" }, "start playing"), ", and set a password later.");
  const enter = enterCode("enter your code");
  return note("This club is by invitation. Ask a member or the operator for a link, or ", enter, ".");
}

/** @param {string} text */
const enterCode = (text) => h("a", { href: "#/join", onclick: () => forgetLink("join") }, text);

function askForCode() {
  const code = h("input", {
    name: "recovery_code",
    required: true,
    autocomplete: "off",
    spellcheck: "false",
  });
  const about = "Use the code that you were given with your password. This signs you out everywhere else.";
  const ifLost = "If you have lost it, ask the operator for a link that resets your password.";
  const fields = [nameInput(), field("Recovery code", code, ifLost), newPassword()];
  ask({ title: "Recover your account", about, fields, verb: "Recover" }, (values) =>
    signInAfresh("/v1/sessions/recovery", values),
  );
}
