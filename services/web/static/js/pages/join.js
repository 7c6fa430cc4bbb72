/** Where an invitation's link leads: it registers a newcomer, and takes them on to the table, if it has one. */

import { registration } from "../account/club.js";
import { nameInput, optionalPassword, showRecoveryCode } from "../account/credentials.js";
import { forgetLink, takeFromLink } from "../account/link-codes.js";
import { me, refresh, signUp } from "../account/me.js";
import { signInButton } from "../account/openid.js";
import { form, h, submit } from "../ui/dom.js";
import { inputField, note } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";

/** @param {import("../types.js").Visit} visit */
export async function joinPage({ path, draw }) {
  const [code, table] = takeFromLink("join", path);

  function goOn() {
    forgetLink("join");
    location.replace(table ? `#/table/${table}` : "#/");
  }

  if (me || registration !== "invited") return goOn();

  const join = attempt(async (/** @type {Record<string, string>} */ values) => {
    const { name = "", password, typed = "" } = values;
    if (!(await refresh())) {
      const invitation = code ?? typed.match(/#\/join\/(\w+)/)?.[1] ?? typed;
      const login = await signUp(name, { invitation, password: password || undefined });
      await refresh();
      if (login.recovery_code) await showRecoveryCode(login.name, login.recovery_code);
    }
    goOn();
  });
  const codeRules = { name: "typed", required: true, autocomplete: "off", spellcheck: "false" };
  draw(
    "Join",
    h(
      ".panel.narrow",
      {},
      form(
        "stacked",
        join,
        h("h1", {}, table ? "You're invited to a table" : "Join the club"),
        !code && inputField("Your invitation's link or code", codeRules),
        nameInput(),
        optionalPassword(),
        submit("Join"),
        signInButton(() => "#/join"),
      ),
      note("Already a member? ", h("a", { href: "#/sign-in" }, "Sign in"), "."),
    ),
  );
}
