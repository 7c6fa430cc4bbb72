/** All that a banned player sees, on any page: why, what became of their seats, and a way to sign out. */

import { signOutHere } from "../account/login.js";
import { privacyPanel } from "../account/privacy.js";
import { call } from "../network/api.js";
import { ask } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { buttonRow, panel } from "../ui/layout.js";
import { noticeRow, ownNotices } from "./inbox.js";

const ABOUT =
  "Unless you have set a password or linked a login, you won't be able to sign in to this account again.";

/** @param {import("../types.js").Visit["draw"]} draw @param {string} why */
export async function bannedPage(draw, why) {
  const rows = (await ownNotices()).map((notice) => noticeRow(notice, !notice.read));
  const askToSignOut = () => ask({ title: "Sign out", about: ABOUT }, signOut);
  draw("Banned", [
    h(
      ".panel.narrow",
      {},
      h("h1", {}, "You are banned"),
      h("p", {}, why),
      buttonRow(button("Sign out", askToSignOut)),
    ),
    rows.length > 0 && panel("Inbox", h("ul.listing.notices", {}, rows)),
    privacyPanel(),
  ]);
}

async function signOut() {
  await signOutHere(() => call("DELETE", "/v1/sessions/current"));
  location.assign("/");
}
