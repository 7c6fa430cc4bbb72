/** The heading of a live table. */

import { button } from "../ui/dom.js";
import { attempt } from "../ui/toast.js";
import { invite, replayLink, standingsLink } from "./controls.js";
import { askToLeave, mayLeave } from "./leaving.js";
import { lastResultAt, showLastResult } from "./outcome.js";
import { heading } from "./room.js";

const lookBack = attempt(showLastResult);

/**
 * A phone has room for two buttons after Rules, and Leave is always one of them. Those that it leaves out are
 * marked `spare`, and a seated player finds them under Your seat.
 * @param {import("../types.js").Scene} scene
 */
export function tableHeading(scene) {
  const { view } = scene;
  const [hasResult, hasLeave] = [lastResultAt(view) > 0, mayLeave(view)];
  const isFull = hasResult && (hasLeave || view.last_result !== null);
  return heading(
    view,
    view.game_number
      ? `Game ${view.game_number}${view.games ? ` of ${view.games}` : ""}`
      : "Before the first game",
    hasResult && button("Last result", () => lookBack(view), { class: "quiet" }),
    replayLink(view, hasLeave),
    standingsLink(view, isFull),
    view.status !== "closed" &&
      !view.tournament &&
      button("Invite", () => invite(view), { class: ["quiet", isFull && "spare"] }),
    hasLeave && button("Leave", () => askToLeave(scene), { class: "quiet" }),
  );
}
