/** Muting a player and unmuting them. Each is confirmed, and can be undone from its confirmation. */

import { call } from "../network/api.js";
import { actionButton } from "../ui/layout.js";
import { tell } from "../ui/toast.js";
import { refresh } from "./me.js";

/** @param {{id: string, name: string}} player @param {boolean} isMuted @returns {Promise<void>} */
export async function setMuted(player, isMuted) {
  await call(isMuted ? "PUT" : "DELETE", `/v1/me/muted/${player.id}`);
  await refresh();
  tell(
    isMuted
      ? `${player.name} is muted. Their messages are hidden, and you get no new game together.`
      : `${player.name} is no longer muted.`,
    actionButton("Undo", () => setMuted(player, !isMuted)),
  );
}
