/** What the account's pages share: fields for passwords, setting one by a code, and showing a recovery code. */

import { save } from "../browser/download.js";
import { forTab } from "../browser/storage.js";
import { call, ignoreRefusal, randomHex } from "../network/api.js";
import { dialog } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { bdi, buttonRow, inputField } from "../ui/layout.js";
import { signInWith } from "./login.js";
import { refresh } from "./me.js";

const NEW_PASSWORD = {
  type: "password",
  name: "password",
  minlength: 8,
  maxlength: 256,
  autocomplete: "new-password",
};

export const nameInput = (value = "") =>
  inputField("Name", { name: "name", value, required: true, maxlength: 64, autocomplete: "username" });

/** @param {string} label @param {string} name */
export const knownPassword = (label, name) =>
  inputField(label, { type: "password", name, required: true, autocomplete: "current-password" });

export const newPassword = () =>
  inputField(
    "New password",
    { ...NEW_PASSWORD, required: true },
    "At least 8 characters, and not a common password.",
  );

export const optionalPassword = () =>
  inputField(
    "Password",
    NEW_PASSWORD,
    "At least 8 characters. If you leave it empty, only this browser can get back in.",
  );

/**
 * Spends a recovery code or a reset link's code on a new password, signs in, and then goes to the lobby.
 * @param {string} path @param {object} body
 */
export async function signInAfresh(path, body) {
  // Reusing the idempotency key lets a code work again if the reply to an earlier try was lost.
  const key = forTab.get("recovery") ?? randomHex();
  forTab.set("recovery", key);
  await signInWith(async () => {
    const login = await call("POST", path, body, null, key);
    forTab.set("recovery", null);
    showRecoveryCode(login.name, login.recovery_code).then(() => {
      history.replaceState(null, "", "#/");
      dispatchEvent(new Event("admitted"));
    });
    return login.token;
  });
  await refresh().catch(ignoreRefusal); // the player may be banned
}

/**
 * Shows a recovery code in a dialog, and resolves once the player has closed it.
 * @param {string} name @param {string} code
 */
export function showRecoveryCode(name, code) {
  const text = `Croupier at ${location.origin}\nName: ${name}\nRecovery code: ${code}\n`;
  const box = dialog(
    "Your recovery code",
    h(
      "p",
      {},
      "You sign in as ",
      bdi(name),
      ". If you forget your password, this code lets you back in. It works once, and won't be shown again.",
    ),
    h("p.recovery-code", {}, code),
    buttonRow(
      button("Save as a file", () => save("croupier-recovery-code.txt", text), { class: "primary" }),
      button("I have kept it", () => box.close()),
    ),
  );
  return new Promise((resume) => box.addEventListener("close", resume));
}
