/** Signing in by password, or by recovery code. */

import { knownPassword, nameInput, newPassword, showRecoveryCode } from "../account/credentials.js";
import { me, signInAs } from "../account/me.js";
import { forTab } from "../browser/storage.js";
import { call, post, randomHex } from "../network/api.js";
import { ask } from "../ui/dialog.js";
import { button, field, form, h, submit } from "../ui/dom.js";
import { bdi, note } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";

let cameFrom = "#/";

addEventListener("hashchange", ({ oldURL }) => {
  const { hash } = new URL(oldURL);
  cameFrom = hash.startsWith("#/table/") ? hash : "#/";
});

/** @param {import("../types.js").Visit} visit */
export async function signInPage({ draw }) {
  const signIn = attempt(async (/** @type {Record<string, string>} */ values) => {
    await signInAs(async () => (await post("/v1/sessions", values, null)).token);
    location.replace(cameFrom);
  });
  draw(
    "Sign in",
    h(
      ".panel.narrow",
      {},
      form(
        "stacked",
        signIn,
        h("h1", {}, "Sign in"),
        me &&
          !me.has_password &&
          h("p", {}, "This browser will forget ", bdi(me.name), ", who has no password."),
        nameInput(),
        knownPassword("Password", "password"),
        submit("Sign in"),
        button("Forgot your password?", askForCode, { class: "quiet" }),
      ),
      note("New here? Just ", h("a", { href: "#/" }, "start playing"), ", and set a password later."),
    ),
  );
}

function askForCode() {
  const code = h("input", {
    name: "recovery_code",
    required: true,
    autocomplete: "off",
    spellcheck: "false",
  });
  const about = "Use the code that you were given with your password. This signs you out everywhere else.";
  const fields = [nameInput(), field("Recovery code", code), newPassword()];
  ask({ title: "Recover your account", about, fields, verb: "Recover" }, async (values) => {
    // Reusing the idempotency key lets a code work again if the reply to an earlier try was lost.
    const key = forTab.get("recovery") ?? randomHex();
    forTab.set("recovery", key);
    await signInAs(async () => {
      const login = await call("POST", "/v1/sessions/recovery", values, null, key);
      forTab.set("recovery", null);
      showRecoveryCode(login.name, login.recovery_code).then(() => location.replace("#/"));
      return login.token;
    });
  });
}
