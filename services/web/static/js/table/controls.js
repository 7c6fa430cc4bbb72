/** What a player can do at a table besides moving. */

/** @import { Scene, View } from "../types.js" */

import { anyoneWithLink, registration } from "../account/club.js";
import { me } from "../account/me.js";
import { lookOf } from "../games/looks.js";
import { post, Refusal } from "../network/api.js";
import { partInDeal } from "../proof/part-in-deal.js";
import { shareLink } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { counted, moment } from "../ui/format.js";
import { buttonRow } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";
import { pauseButton } from "./agreements.js";
import { hostControls } from "./hosting.js";
import { mutedAt, ownSeat, topUp } from "./seating.js";

/** Shows a link to the table. At a club that admits by invitation, it lets a newcomer in too. */
export const invite = attempt(async (/** @type {View} */ view) => {
  const who = view.invited ? "watch, and invited players can sit" : "watch, or take a free seat";
  let [about, address] = [`${anyoneWithLink()} can ${who}.`, `#/table/${view.id}`];
  if (registration === "invited") {
    try {
      const { link, uses, expires_at } = await post(`/v1/tables/${view.id}/invitations`);
      about += ` Until ${moment(expires_at)}, it also lets up to ${counted(uses, "newcomer")} join the club. The operator will see that you invited them.`;
      address = new URL(link).hash;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      about += ` It lets no newcomer in. ${error.message}`;
    }
  }
  shareLink("Invite a friend", about, address);
});

/** @param {View} view @param {boolean} [isSpare] Whether a phone leaves it out of the heading. */
export function replayLink({ id, last_result }, isSpare) {
  const props = {
    href: `#/replay/${id}/${last_result?.number}`,
    target: "_blank",
    class: isSpare && "spare",
  };
  return last_result && h("a.button.quiet", props, "Replay");
}

/** @param {View} view @param {boolean} [isSpare] */
export const standingsLink = ({ tournament }, isSpare) =>
  tournament &&
  h("a.button.quiet", { href: `#/tournament/${tournament}`, class: isSpare && "spare" }, "Standings");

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
      !(mine.sitting_out && mutedAt(view).length) &&
      button(mine.sitting_out ? "Sit in" : "Sit out", () =>
        send({ type: mine.sitting_out ? "sit_in" : "sit_out" }),
      ),
    pauseButton(scene),
    view.game_number > 0 && button("Share the link", () => invite(view), { class: "quiet" }),
    h("span.from-heading", {}, replayLink(view), standingsLink(view)),
  ];
  return (
    (isStaying || isHost) &&
    h(
      "section.panel",
      { "data-key": "controls" },
      h("h2", {}, isStaying ? "Your seat" : "Your table"),
      buttonRow(own),
      mine?.dealt_in && h("p.muted", { "data-key": "deal" }, partInDeal(view)),
      isHost && h("details", { open: !mine }, h("summary", {}, "As host"), buttonRow(hostControls(scene))),
    )
  );
}
