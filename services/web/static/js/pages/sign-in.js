/** Signing in by password, or by recovery code. */

import { registration } from "../account/club.js";
import { knownPassword, nameInput, newPassword, signInAfresh } from "../account/credentials.js";
import { forgetLink } from "../account/link-codes.js";
import { me, signInAs } from "../account/me.js";
import { post } from "../network/api.js";
import { ask } from "../ui/dialog.js";
import { button, field, form, h, submit } from "../ui/dom.js";
import { bdi, note } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";

let cameFrom = "#/";

addEventListener("hashchange", ({ oldURL }) => {
  const { hash } = new URL(oldURL);
  cameFrom = hash.startsWith("#/table/") || hash === "#/join" ? hash : "#/";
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
  return form(
    "stacked",
    signIn,
    heading,
    me && !me.has_password && h("p", {}, "This browser will forget ", bdi(me.name), ", who has no password."),
    nameInput(),
    knownPassword("Password", "password"),
    submit("Sign in"),
    button("Forgot your password?", askForCode, { class: "quiet" }),
  );
}

/** Tells someone with no account how to get one. */
export function newHere() {
  if (registration === "closed") return note("This club isn't taking new members.");
  if (registration === "open")
    return note("New here? Just ", h("a", { href: "#/" }, "start playing"), ", and set a password later.");
  const enter = h("a", { href: "#/join", onclick: () => forgetLink("join") }, "enter your code");
  return note("This club is by invitation. Ask a member or the operator for a link, or ", enter, ".");
}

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
