/**
 * The table itself: the others across it, the Escrow and the game in the middle, and you nearest.
 *
 * @typedef {(seat: number) => import("../ui/dom.js").Child} Vacancy What an empty seat offers.
 * @typedef {Scene & {isReplay?: boolean}} FeltScene A replay shows ratings as they were then.
 */

/** @import { Scene, Seat, View } from "../types.js" */

import { playerMenuButton } from "../account/player-menu.js";
import { lookOf } from "../games/looks.js";
import { botMark } from "../ui/bot-mark.js";
import { h } from "../ui/dom.js";
import { number as figure, isk } from "../ui/format.js";
import { bdi } from "../ui/layout.js";
import { seatClock } from "./clock.js";
import { isOver, outcome } from "./outcome.js";
import { currentRating, ratingAtTheTime } from "./ratings.js";

const ROOMY_SEATS = 4;

/** @param {FeltScene} scene @param {Vacancy} [vacancy] */
export function felt(scene, vacancy) {
  const { view } = scene;
  const near = view.you?.seat ?? 0;
  const around = Array.from({ length: view.max_seats - 1 }, (_, step) => (near + step + 1) % view.max_seats);
  // Seat numbers rise to the right, so the next seat is the rightmost across the table.
  const far = around.toReversed().map((number) => place(scene, number, false, vacancy));
  return h(
    "section.felt",
    { "aria-label": "The table", class: [`of-${view.game}`, view.max_seats > ROOMY_SEATS && "crowded"] },
    h(".far-side", { role: "group", "aria-label": "The other seats", tabindex: 0 }, far),
    h(".middle", {}, escrow(view), view.state && lookOf(view.game).centre(scene)),
    outcome(scene),
    view.status === "closed" && !view.tournament && h("p.closed-sign", {}, "Table closed"),
    place(scene, near, true, vacancy),
  );
}

/** @param {FeltScene} scene @param {number} number @param {boolean} near @param {Vacancy} [vacancy] */
function place(scene, number, near, vacancy) {
  const { view } = scene;
  const seat = view.seats.find((taken) => taken.seat === number);
  if (!seat) {
    const offer = vacancy?.(number);
    return offer && h(".seat.vacant", { "data-key": `vacant ${number}`, class: near && "near" }, offer);
  }
  const look = lookOf(view.game);
  const won = isOver(view) && seat.dealt_in && view.last_result?.winners.includes(number);
  const badges = [
    teamBadge(view, number),
    ...(seat.dealt_in ? look.badges(scene, number) : []),
    seat.timeouts > 0 && (seat.timeouts > 1 ? `Timed out ×${seat.timeouts}` : "Timed out"),
    seat.leaving && (view.tournament && view.status !== "settling" ? "Forfeited" : "Leaving"),
    !seat.leaving && seat.sitting_out && (view.rematch === "ask" ? "Deciding" : "Sitting out"),
    won && "Winner",
  ];
  const plate = h(
    ".plate",
    {},
    h("span.name", {}, mark(scene, seat), bdi(seat.name)),
    h(
      "span.rating-and-stack",
      {},
      (scene.isReplay ? ratingAtTheTime : currentRating)(view, seat),
      !view.tournament && h("span.stack", {}, isk(seat.stack)), // a tournament's stacks hold nobody's ISK
    ),
    view.to_act.includes(number) && h("span.unseen", {}, "to move"),
    (near || seat.deadline !== null) && seatClock(view, seat),
    !seat.bot && playerMenuButton({ id: seat.player, name: seat.name }, "", "seat-menu"),
  );
  return h(
    ".seat",
    {
      role: "group",
      "aria-label": seat.name,
      "data-key": number,
      class: [near && "near", view.to_act.includes(number) && "to-act", won && "won"],
    },
    plate,
    h(
      ".badges",
      {},
      badges.map((badge) => badge && h("span.badge", { "data-key": badge }, badge)),
    ),
    seat.dealt_in && h(".holding", { "data-key": view.game_number }, look.holding(scene, number, near)),
  );
}

/** @param {View} view @param {number} number */
function teamBadge({ teams, you }, number) {
  const team = teams?.find((seats) => seats.includes(number));
  if (!teams || !team) return false;
  if (!you) return `Team ${teams.indexOf(team) + 1}`;
  return you.seat !== number && team.includes(you.seat) && "Partner";
}

/** The bot or presence icon beside a name. @param {Scene} scene @param {Seat} seat */
function mark({ connected }, { player, automated }) {
  if (automated) return botMark();
  const isHere = connected?.includes(player);
  const label = isHere ? "Connected" : "Away";
  return (
    connected &&
    h("span.presence", { role: "img", "aria-label": label, title: label, class: isHere && "here" })
  );
}

/** @param {View} view */
function escrow(view) {
  const last = view.last_result;
  const carried =
    last &&
    !last.winners.length &&
    last.reason !== "voided" &&
    !isOver(view) &&
    view.escrow > 0 &&
    last.escrow;
  const worth = view.tournament ? figure : isk;
  return (
    (view.escrow > 0 || !(view.state || view.tournament)) &&
    view.status !== "closed" &&
    h(
      ".escrow",
      {},
      h("span", {}, view.tournament ? "Score at stake" : "Escrow"),
      h("strong", { "data-key": view.escrow }, worth(view.escrow)),
      carried ? h("small", {}, `${worth(carried)} rolled over`) : null,
    )
  );
}
