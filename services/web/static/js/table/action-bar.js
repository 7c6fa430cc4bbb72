/**
 * The bar under the felt: what is going on, and the moves that aren't cards.
 *
 * @typedef {import("../types.js").View} View
 * @typedef {import("../types.js").Scene} Scene
 */

import { me } from "../account.js";
import { button, h } from "../dom.js";
import { listed, nameAt } from "../format.js";
import { lookOf } from "../games/looks.js";
import { countdown } from "./clock.js";
import { verdict } from "./felt.js";

/** @param {Scene} scene @param {boolean} myTurn @param {boolean} online */
export function actionBar(scene, myTurn, online) {
  const { view, send } = scene;
  const look = lookOf(view.game);
  const mayStart =
    view.host === me?.id &&
    !view.game_number &&
    view.status === "waiting" &&
    view.seats.length > 1 &&
    !view.next_deal_at;
  const status = myTurn && scene.legal.length ? look.prompt(scene) : situation(view);
  return h(
    ".action-bar",
    { class: myTurn && "my-turn" },
    h(
      "p",
      {},
      h("span", { role: "status" }, online ? status : "Connecting…"),
      view.next_deal_at && !view.to_reveal.length && [" Next deal in ", countdown(view.next_deal_at)],
    ),
    h(
      ".actions",
      {},
      view.you && view.status === "playing" && look.actions(scene),
      mayStart && button("Deal now", () => send({ type: "start" }), { class: "primary" }),
      (view.status === "closed" || !view.you) && h("a.button", { href: "#/" }, "Lobby"),
    ),
  );
}

/** @param {View} view */
function situation(view) {
  if (view.status === "closed") return "This table is closed.";
  if (view.status === "paused") return "An operator has paused this table.";
  if (view.to_reveal.length) return "Shuffling, with each player's entropy…";
  if (view.to_act.length) return `Waiting for ${listed(view.to_act.map((seat) => nameAt(view, seat)))}.`;
  const other = lookOf(view.game).waitingFor?.(view);
  if (other) return `Waiting for ${other}.`;
  if (view.status === "playing") return "This deal is over.";
  const result = view.last_result ? `${verdict(view, view.last_result)}. ` : "";
  if (view.next_deal_at || view.status === "settling") return result;
  const short = view.game_number > 0 && view.seats.length > 1;
  return `${result}Waiting for ${short ? "two players who can pay" : "players"}.`;
}
