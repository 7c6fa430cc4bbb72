import { me, signInAs } from "../account/me.js";
import { forTab } from "../browser/storage.js";
import { get } from "../network/api.js";
import { button, h } from "../ui/dom.js";
import { bdi, buttonRow } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";

/**
 * Signs in by a link from another device. It asks first, since that replaces this browser's login.
 * @param {import("../types.js").Visit} visit
 */
export async function loginPage({ path: [given], draw }) {
  if (given) forTab.set("login", given); // so that a reload finds it
  const token = forTab.get("login");
  if (!token) return location.replace("#/sign-in");
  history.replaceState(null, "", "#/login"); // keeps the token out of the browser's history
  const player = await get("/v1/me", {}, token);
  const accept = attempt(async () => {
    await signInAs(() => token);
    forTab.set("login", null);
    location.replace("#/");
  });
  const decline = () => forTab.set("login", null);
  const other = me && me.id !== player.id && me;
  draw(
    "Sign in",
    h(
      ".panel.narrow",
      {},
      h("h1", {}, "Play here as ", bdi(player.name), "?"),
      other &&
        h(
          "p",
          {},
          "This browser will forget ",
          bdi(other.name),
          other.has_password ? "." : ", who has no password.",
        ),
      buttonRow(
        button("Sign in", accept, { class: "primary" }),
        h("a.button", { href: "#/", onclick: decline }, "No"),
      ),
    ),
  );
}
