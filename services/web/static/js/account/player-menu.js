/**
 * The dialog for muting or reporting a player, which opens from wherever they appear.
 *
 * @typedef {{id: string, name: string}} Player
 * @typedef {object} Occasion What the dialog has besides, when it is opened from a message.
 * @property {Child} about
 * @property {{table: string, message: string}} evidence The message that a report is about.
 * @property {(close: () => void) => Child} actions
 */

/** @import { Child } from "../ui/dom.js" */

import { post } from "../network/api.js";
import { dialog } from "../ui/dialog.js";
import { field, form, h, submit } from "../ui/dom.js";
import { actionButton, bdi, buttonRow, note } from "../ui/layout.js";
import { attempt, tell } from "../ui/toast.js";
import { me } from "./me.js";
import { setMuted } from "./muting.js";

const LONGEST_REPORT = 500;
const MUTING =
  "Muting hides their messages and keeps you out of games with each other, except in tournaments. " +
  "If you share a table, you sit out after this game.";

/** @param {string} id */
const isSomeoneElse = (id) => Boolean(me) && id !== me?.id && id !== "operator";

/** A button that opens the dialog. There is none for yourself, or for a visitor. @param {Player} player */
export const playerMenuButton = (player, content = "⋯", className = "player-menu") =>
  isSomeoneElse(player.id) &&
  h(
    "button",
    {
      type: "button",
      class: className,
      "aria-label": className === "button" ? undefined : `Options for ${player.name}`,
      "aria-haspopup": "dialog",
      onclick: () => openPlayerMenu(player),
    },
    content,
  );

/** @param {Player} player @param {Occasion} [occasion] */
export function openPlayerMenu(player, occasion) {
  const [isOther, isMuted] = [isSomeoneElse(player.id), me?.muted.includes(player.id)];
  const close = () => box.close();
  const report = attempt(async (/** @type {Record<string, string>} */ { text }) => {
    await post(`/v1/players/${player.id}/reports`, { text, ...occasion?.evidence });
    close();
    tell(`You have reported ${occasion ? "that message" : player.name} to the moderators.`);
  });
  const box = dialog(
    occasion ? "Message" : "Player",
    occasion?.about ?? h("p.player-name", {}, bdi(player.name)),
    buttonRow(
      player.id !== "operator" &&
        h("a.button", { href: `#/player/${player.id}`, target: "_blank" }, "Their games"),
      isOther && actionButton(isMuted ? "Unmute" : "Mute", () => setMuted(player, !isMuted).then(close)),
      occasion?.actions(close),
    ),
    isOther && [
      note(isMuted ? "You have muted this player." : MUTING),
      form(
        "stacked",
        report,
        field(
          "What should the moderators know?",
          h("textarea", { name: "text", rows: 2, maxlength: LONGEST_REPORT }),
          "Optional. They will see who reported it, and the player won't.",
        ),
        buttonRow(submit("Report")),
      ),
    ],
  );
}
