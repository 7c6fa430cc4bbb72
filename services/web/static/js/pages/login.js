import { forgetLink, takeFromLink } from "../account/link-codes.js";
import { isGuest, me, signInAs } from "../account/me.js";
import { get } from "../network/api.js";
import { button, h } from "../ui/dom.js";
import { bdi, buttonRow } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";

/**
 * Signs in by a link from another device. It asks first, since that replaces this browser's login.
 * @param {import("../types.js").Visit} visit
 */
export async function loginPage({ path, draw }) {
  const [token] = takeFromLink("login", path);
  if (!token) return location.replace("#/sign-in");
  const player = await get("/v1/me", {}, token);
  const accept = attempt(async () => {
    await signInAs(() => token);
    forgetLink("login");
    location.replace("#/");
  });
  const decline = () => forgetLink("login");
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
          isGuest(other) ? ", who has no password." : ".",
        ),
      buttonRow(
        button("Sign in", accept, { class: "primary" }),
        h("a.button", { href: "#/", onclick: decline }, "No"),
      ),
    ),
  );
}
