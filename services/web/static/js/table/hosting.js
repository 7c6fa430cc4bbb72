/** What a table's host can do. */

/** @import { Scene, Seat, View } from "../types.js" */
/** @import { Accept, Question } from "../ui/dialog.js" */

import { isGameRunning } from "/static/client/network/moments.js";
import { me, playerNamed } from "../account/me.js";
import { askAbout } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { isk } from "../ui/format.js";
import { bdi, inputField } from "../ui/layout.js";

/** @param {Scene} scene */
export function hostControls({ view, send }) {
  /** @param {(now: View) => Question | string} word @param {Accept} accept */
  const askAsHost = (word, accept) => askAbout(view, (now) => whyNotHost(now) ?? word(now), accept);
  /** @param {Seat} seat */
  const askToRemove = ({ seat, player, name }) =>
    askAsHost(
      (now) => removing(now, player, name),
      () => send({ type: "kick", seat, player }),
    );
  /** @param {string} type @param {string} title @param {string} verb @param {string} about */
  const byName = (type, title, verb, about) => {
    const nameField = () => inputField("Player's name", { name: "name", required: true, maxlength: 64 });
    const accept = async ({ name = "" }) => send({ type, player: (await playerNamed(name)).id });
    return button(title, () => askAsHost(() => ({ title, about, fields: nameField(), verb }), accept));
  };
  const others = view.seats.filter((seat) => seat.player !== me?.id && !seat.leaving);
  return [
    byName(
      "invite",
      "Let a player sit",
      "Let them sit",
      "For someone who was removed, or who isn't among the invited.",
    ),
    byName(
      "bar",
      "Keep a player out",
      "Keep them out",
      "They lose any seat that they have here, and can't sit again unless you let them.",
    ),
    button("Close the table", () => askAsHost(closing, () => send({ type: "close" })), {
      disabled: isAskedToClose(view),
    }),
    others.map((seat) =>
      button(h("span", {}, "Remove ", bdi(seat.name)), () => askToRemove(seat), {
        class: "quiet",
        "data-key": seat.player,
      }),
    ),
  ];
}

/** @param {View} view */
function whyNotHost({ status, host }) {
  if (status === "closed") return "The table has closed.";
  return host === me?.id ? null : "You are no longer this table's host, so nothing was done.";
}

/** @param {View} view */
const isAskedToClose = ({ closing, game_number, games }) => closing && game_number !== games;

/** @param {View} view @param {string} player @param {string} name @returns {Question | string} */
function removing(view, player, name) {
  const seat = view.seats.find((taken) => taken.player === player);
  if (!seat || seat.leaving) return `${name} has left the table, so nobody was removed.`;
  const isPlaying = (seat.dealt_in && isGameRunning(view)) || (view.lock_seq !== null && !seat.sitting_out);
  const when = isPlaying ? " may finish this game, and then loses their seat." : " loses their seat at once.";
  const after = seat.bot ? "" : " They keep their stack, and can't sit here again unless you let them.";
  return { title: "Remove a player", about: [bdi(name), when, after], verb: "Remove" };
}

/** @param {View} view @returns {Question | string} */
function closing(view) {
  const title = "Close the table";
  if (isAskedToClose(view)) return "This table already closes after this game.";
  if (isGameRunning(view) || view.lock_seq !== null)
    return {
      title,
      about: "This game is played to its end. Then every stack goes back to its owner's wallet.",
    };
  const isRolledOver = view.escrow > 0 && !view.last_result?.winners.length;
  const escrow = isRolledOver ? ` The ${isk(view.escrow)} in Escrow goes back to those who paid it.` : "";
  return {
    title,
    about: `The table closes at once, and every stack goes back to its owner's wallet.${escrow}`,
  };
}
