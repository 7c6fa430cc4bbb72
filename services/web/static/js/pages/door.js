/** All that a stranger sees of a club, at any address: how to get in. */

import { h } from "../ui/dom.js";
import { newHere, signInForm } from "./sign-in.js";

/** @param {import("../types.js").Visit} visit */
export async function doorPage({ draw }) {
  const showThePage = () => dispatchEvent(new Event("admitted"));
  const heading = h("div", {}, h("h1", {}, "Members only"), newHere());
  draw("Members only", h(".panel.narrow", {}, signInForm(showThePage, heading)));
}
