/** Where the operator's link for a forgotten password leads. */

import { newPassword, signInAfresh } from "../account/credentials.js";
import { forgetLink, takeFromLink } from "../account/link-codes.js";
import { isGuest, me } from "../account/me.js";
import { form, h, submit } from "../ui/dom.js";
import { bdi } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";

/** @param {import("../types.js").Visit} visit */
export async function resetPage({ path, draw }) {
  const [code] = takeFromLink("reset", path);
  if (!code) return location.replace("#/sign-in");
  const save = attempt(async (/** @type {Record<string, string>} */ { password }) => {
    await signInAfresh("/v1/sessions/reset", { code, password });
    forgetLink("reset");
  });
  const guest = me && isGuest(me) && !code.startsWith(me.id) && me;
  draw(
    "New password",
    h(
      ".panel.narrow",
      {},
      form(
        "stacked",
        save,
        h("h1", {}, "Choose a new password"),
        h("p", {}, "This signs you in here, and out everywhere else."),
        guest && h("p", {}, "This browser will forget ", bdi(guest.name), ", who has no password."),
        newPassword(),
        submit("Save and sign in"),
      ),
    ),
  );
}
