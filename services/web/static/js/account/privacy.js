/** Downloading one's own data, and erasing one's account. A banned player may do both. */

import { save } from "../browser/download.js";
import { call, fetchText } from "../network/api.js";
import { ask } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { actionButton, buttonRow, inputField, note, panel } from "../ui/layout.js";
import { complain, tell } from "../ui/toast.js";
import { isUnauthorized, syncLogin } from "./login.js";
import { me } from "./me.js";

const WORD = "erase";
const WHAT_GOES =
  "Your name, password, linked login, chat and inbox are deleted, and your ISK is lost. You leave every table and tournament, even in mid-game. This can't be undone.";
const WHAT_STAYS =
  "Your games stay, under “Former player”, as do names that you gave to tables. Your own name stays in older backups, and in the logs of any games from before Croupier 0.2.";

let hasErased = false;

export const privacyPanel = () =>
  panel(
    "Your data",
    h("p", {}, "Download all that the card room holds about you, or erase your account for good."),
    buttonRow(actionButton("Download my data", download), button("Erase my account", askToErase)),
  );

const download = async () => save("croupier-my-data.json", await fetchText("/v1/me/export"));

function askToErase() {
  const rules = { name: "word", required: true, autocomplete: "off", autocapitalize: "none" };
  const fields = [note(WHAT_STAYS), inputField(`Type “${WORD}” to confirm`, rules)];
  ask({ title: "Erase my account", about: WHAT_GOES, fields, verb: "Erase for good" }, ({ word }) => {
    if (word?.trim().toLowerCase() === WORD) return erase();
    complain(`Type “${WORD}” if you are sure.`);
    return false;
  });
}

async function erase() {
  await call("DELETE", "/v1/me").catch((error) => {
    // A retry is refused like this if the first attempt worked, and its reply was lost.
    if (!(isUnauthorized(error) && error.message.includes("has been erased"))) throw error;
  });
  hasErased = true;
  await syncLogin();
  tell(whySignedOut());
}

/** The sign-out may be noticed before or after the erasure's reply, so both say this. */
export const whySignedOut = () =>
  hasErased ? "Your account has been erased." : "You have been signed out on this device.";

addEventListener("account", () => {
  if (me) hasErased = false; // somebody has signed in since
});
