/** What a player can do at a table besides moving. */

/** @import { Scene, Seat, View } from "../types.js" */

import { me, playerNamed } from "../account/me.js";
import { lookOf } from "../games/looks.js";
import { partInDeal } from "../proof/entropy.js";
import { ask, shareLink } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { isk } from "../ui/format.js";
import { bdi, buttonRow, inputField } from "../ui/layout.js";
import { pauseButton } from "./agreements.js";
import { ownSeat, topUp } from "./seating.js";

/** @param {View} view */
export function invite(view) {
  const who = view.invited ? "watch, and invited players can sit" : "watch, or take a free seat";
  shareLink("Invite a friend", `Anyone with this link can ${who}.`, `#/table/${view.id}`);
}

/** @param {Scene} scene */
export function controls(scene) {
  const { view, send } = scene;
  const mine = ownSeat(view);
  const isStaying = mine && !mine.leaving;
  const isHost = me && view.host === me.id && view.status !== "closed";
  const own = isStaying && [
    lookOf(view.game).extras?.(scene),
    !view.tournament && topUp(scene),
    !view.tournament &&
      button(mine.sitting_out ? "Sit in" : "Sit out", () =>
        send({ type: mine.sitting_out ? "sit_in" : "sit_out" }),
      ),
    pauseButton(scene),
    button("Leave", () => askToLeave(scene)),
    view.last_result && button("Share the link", () => invite(view), { class: "quiet" }),
  ];
  return (
    (isStaying || isHost) &&
    h(
      "section.panel",
      { "data-key": "controls" },
      h("h2", {}, isStaying ? "Your seat" : "Your table"),
      buttonRow(own),
      mine?.dealt_in && h("p.muted", { "data-key": "deal" }, partInDeal(view)),
      isHost && h("details", { open: !mine }, h("summary", {}, "As host"), buttonRow(hosting(scene))),
    )
  );
}

/** Asks before leaving, even between games, since one may be dealt at any moment. @param {Scene} scene */
export function askToLeave({ view, send }) {
  const mine = ownSeat(view);
  const { forfeit } = lookOf(view.game);
  const home = `Your stack of ${isk(mine?.stack ?? 0)} goes back to your wallet`;
  const about = view.tournament
    ? "You lose this match."
    : isAtStake(view)
      ? `${view.rated ? "It counts as a loss for your rating. " : ""}${forfeit} What you paid stays in the Escrow. ${home} once the game is settled.`
      : `${home}.${view.next_deal_at && !mine?.sitting_out ? ` If the next game is dealt first: ${forfeit}` : ""}`;
  const holdsWhile = (/** @type {View} */ now) => now.you !== null && (isAtStake(view) || !isAtStake(now));
  ask({ title: "Leave the table", about, holdsWhile }, () => send({ type: "leave" }));
}

/** @param {View} view */
const isAtStake = (view) =>
  (view.status === "playing" && ownSeat(view)?.dealt_in) || view.to_reveal.length > 0;

/** @param {Scene} scene */
function hosting({ view, send }) {
  /** @param {Seat} seat */
  const askToKick = ({ seat, player, name, bot }) => {
    const after = bot ? "" : " They can't sit here again unless you let them.";
    const about = [bdi(name), ` plays any running game to its end, and takes their stack home.${after}`];
    ask({ title: "Remove a player", about, verb: "Remove" }, () => send({ type: "kick", seat, player }));
  };
  /** @param {string} type @param {string} title @param {string} verb @param {string} about */
  const byName = (type, title, verb, about) => {
    const nameField = () => inputField("Player's name", { name: "name", required: true, maxlength: 64 });
    const accept = async ({ name = "" }) => send({ type, player: (await playerNamed(name)).id });
    return button(title, () => ask({ title, about, fields: nameField(), verb }, accept));
  };
  const askToClose = () =>
    ask({ title: "Close the table", about: "Every stack goes home, once any running game is settled." }, () =>
      send({ type: "close" }),
    );
  const others = view.seats.filter((seat) => seat.player !== me?.id && !seat.leaving);
  return [
    byName(
      "invite",
      "Let a player sit",
      "Let them sit",
      "For someone who was removed, or who isn't among the invited.",
    ),
    byName("bar", "Keep a player out", "Keep them out", "They can't sit here again unless you let them."),
    button("Close the table", askToClose, { disabled: view.closing && view.game_number !== view.games }),
    others.map((seat) => button(`Remove ${seat.name}`, () => askToKick(seat), { class: "quiet" })),
  ];
}
