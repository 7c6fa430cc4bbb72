/** Keeps a keyboard player's focus on their moves, which come and go with the turn. */

import { areButtonsIgnored } from "../ui/gesture.js";

let byKeyboard = false;
for (const type of ["keydown", "pointerdown"]) {
  addEventListener(type, () => {
    byKeyboard = type === "keydown";
  });
}

/** Focuses the first move, unless the player uses a pointer or is busy elsewhere. */
export function focusFirstMove() {
  const idle = document.activeElement?.matches("body, main, :disabled") ?? true;
  const first = document.querySelector(".pick, .actions button:enabled");
  if (byKeyboard && idle && !areButtonsIgnored() && first instanceof HTMLElement) first.focus();
}
