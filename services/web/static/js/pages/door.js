/** All that a stranger sees of a club, at any address: how to get in. */

import { registration } from "../account/club.js";
import { h } from "../ui/dom.js";
import { newHere, signInForm } from "./sign-in.js";

/** @param {import("../types.js").Visit} visit */
export async function doorPage({ draw }) {
  const title = registration === "invited" ? "This club is by invitation" : "This club is for members only";
  const showThePage = () => dispatchEvent(new Event("admitted"));
  draw(
    "Members only",
    h(
      ".panel.narrow.stacked",
      {},
      h("h1", {}, title),
      newHere(),
      signInForm(showThePage, h("h2", {}, "Members")),
    ),
  );
}
