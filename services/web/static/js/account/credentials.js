/** What the account's pages share: fields for passwords, and the showing of a recovery code. */

import { save } from "../browser/download.js";
import { dialog } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { buttonRow, inputField } from "../ui/layout.js";

export const nameInput = (value = "") =>
  inputField("Name", { name: "name", value, required: true, maxlength: 64, autocomplete: "username" });

/** @param {string} label @param {string} name */
export const knownPassword = (label, name) =>
  inputField(label, { type: "password", name, required: true, autocomplete: "current-password" });

export function newPassword() {
  const rules = { required: true, minlength: 8, maxlength: 256, autocomplete: "new-password" };
  return inputField(
    "New password",
    { type: "password", name: "password", ...rules },
    "At least 8 characters, and not a common password.",
  );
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
      "If you forget your password, this is the only way back in. It works once, and won't be shown again.",
    ),
    h("p.recovery-code", {}, code),
    buttonRow(
      button("Save as a file", () => save("croupier-recovery-code.txt", text), { class: "primary" }),
      button("I have kept it", () => box.close()),
    ),
  );
  return new Promise((resume) => box.addEventListener("close", resume));
}
