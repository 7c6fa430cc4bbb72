/** The bar under the felt: what is going on, and the moves that aren't cards. */

/** @import { Scene, View } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */

import { me } from "../account/me.js";
import { lookOf } from "../games/looks.js";
import { feed } from "../network/feed.js";
import { button, h } from "../ui/dom.js";
import { dateAndTime, isFarOff, isk, listed, nameAt } from "../ui/format.js";
import { agreements, whyPaused } from "./agreements.js";
import { countdown } from "./clock.js";
import { askToLeave } from "./leaving.js";
import { matchVerdict } from "./match-verdict.js";
import { isDeserted, newOpponentButton, whoHasGone } from "./new-opponent.js";
import { isOver } from "./outcome.js";
import { isRemoved } from "./seat-facts.js";
import { firstFreeSeat, isBarred, mutedAt, ownSeat, topUp } from "./seating.js";

/**
 * @param {Scene} scene @param {{online: boolean, lostAt: number | null}} connection
 * @param {Child} waiting The commands that wait to be sent. @param {import("./felt.js").Vacancy} vacancy
 */
export function actionBar(scene, { online, lostAt }, waiting, vacancy) {
  const { view } = scene;
  const look = lookOf(view.game);
  const myTurn = isMyTurn(view);
  const question = look.question?.(scene);
  const status = !online
    ? "Connecting…"
    : myTurn
      ? scene.legal.length
        ? look.prompt(scene)
        : "Sending your move…"
      : (question?.text ?? whoHasGone(scene) ?? situation(view));
  return h(
    ".action-bar",
    { class: (myTurn || question) && "my-turn" },
    h(
      "p",
      {},
      h("span", { role: "status" }, status),
      online && !myTurn && nextDeal(view),
      online && ownDeadline(view),
    ),
    [lostAt !== null && clockInDoubt(view), ...warnings(view)].map(
      (text) => text && h("p.warning", { "data-key": text }, text),
    ),
    agreements(scene),
    waiting,
    h(
      ".actions",
      {},
      question?.controls,
      view.you && view.status === "playing" && look.actions(scene),
      betweenGames(scene),
      freeSeat(view, vacancy),
      (view.status === "closed" || !view.you) && !question && exitLink(view),
    ),
  );
}

/** @param {View} view */
function exitLink({ tournament }) {
  if (!tournament) return h("a.button", { href: "#/" }, "Lobby");
  const next = feed.tournaments.find((entered) => entered.tournament === tournament)?.table;
  return next && location.hash !== `#/table/${next}`
    ? h("a.button.primary", { href: `#/table/${next}` }, "Go to your next table")
    : h("a.button.primary", { href: `#/tournament/${tournament}` }, "Back to the tournament");
}

/** @param {View} view */
export const isMyTurn = ({ you, to_act }) => you !== null && to_act.includes(you.seat);

/**
 * Repeats a free seat's button here, since on a phone a result hides it.
 * @param {View} view @param {import("./felt.js").Vacancy} vacancy
 */
function freeSeat(view, vacancy) {
  const offer = isOver(view) && view.seats.length < view.max_seats && vacancy(firstFreeSeat(view));
  return offer instanceof HTMLButtonElement && offer;
}

/** Whether the player has a seat, and no part in any running game. @param {View} view */
function isBetweenGames(view) {
  const mine = ownSeat(view);
  const isOut =
    view.status === "waiting" ? !view.to_reveal.length : view.status === "playing" && !mine?.dealt_in;
  return mine !== undefined && isOut && !mine.leaving && !view.closing;
}

/** @param {Scene} scene */
function betweenGames(scene) {
  const { view, send } = scene;
  const mine = ownSeat(view);
  const hostIsAway = mine && !view.seats.some(({ player }) => player === view.host);
  const isUnstarted = !view.game_number && view.status === "waiting" && !view.next_deal_at;
  const ready = view.seats.filter(({ sitting_out }) => !sitting_out);
  const mayStart = (view.host === me?.id || hostIsAway) && isUnstarted && ready.length > 1;
  const start = mayStart && button("Deal now", () => send({ type: "start" }), { class: "primary" });
  if (!mine || !isBetweenGames(view)) return start;
  const leave = button("Leave", () => askToLeave(scene));
  const elsewhere = newOpponentButton(scene);
  if (isDeserted(view)) return [elsewhere, leave];
  if (mine.sitting_out && mutedAt(view).length) return [start, elsewhere ?? leave];
  if (mine.stack < view.entry_fee) return [start, topUp(scene, { class: "primary" }), elsewhere ?? leave];
  if (!mine.sitting_out) return [start, elsewhere && [elsewhere, leave]];
  const again = `${view.game_number ? "Play again" : "Play"}${view.entry_fee ? ` for ${isk(view.entry_fee)}` : ""}`;
  return [start, button(again, () => send({ type: "sit_in" }), { class: "primary" }), elsewhere ?? leave];
}

/** @param {View} view */
function situation(view) {
  const mine = ownSeat(view);
  if (view.status === "closed") return view.tournament ? matchVerdict(view) : "This table is closed.";
  if (view.status === "paused") return whyPaused(view);
  if (mine && isBetweenGames(view)) {
    const muted = mutedAt(view);
    if (mine.sitting_out && muted.length)
      return `You are sitting out, since you have muted ${listed(muted)}.`;
    if (mine.stack < view.entry_fee)
      return `A game costs ${isk(view.entry_fee)}, and your stack is ${isk(mine.stack)}.`;
    if (mine.sitting_out) return view.rematch === "ask" ? "Another game?" : "You are sitting out.";
    if (view.status === "playing") return "You will be dealt into the next game.";
  }
  if (view.to_reveal.length) return "Shuffling, with each player's entropy…";
  if (view.to_act.length) return `Waiting for ${listed(view.to_act.map((seat) => nameAt(view, seat)))}.`;
  const other = lookOf(view.game).waitingFor?.(view);
  if (other) return `Waiting for ${other}.`;
  if (view.status === "playing") return "This deal is over.";
  if (view.next_deal_at || view.status === "settling") return "";
  const deciding = view.seats.filter((seat) => seat.sitting_out).map(({ name }) => name);
  if (deciding.length) return `Waiting for ${listed(deciding)} to sit in.`;
  const short = view.seats.length > 1 && view.seats.some(({ stack }) => stack < view.entry_fee);
  return short ? `Waiting for players who can pay ${isk(view.entry_fee)}.` : "Waiting for players.";
}

/** @param {View} view */
function nextDeal({ next_deal_at, to_reveal, status, entry_fee, tournament }) {
  if (!next_deal_at || to_reveal.length) return null;
  if (status === "playing") return [" Next deal in ", countdown(next_deal_at)];
  return [
    ` Next game${entry_fee && !tournament ? `, for ${isk(entry_fee)},` : ""} in `,
    countdown(next_deal_at),
  ];
}

/** The date by which the player must move, if it is far off. @param {View} view */
function ownDeadline(view) {
  const deadline = ownSeat(view)?.deadline;
  return deadline && isFarOff(deadline, view.now) ? ` You have until ${dateAndTime(deadline)}.` : null;
}

/**
 * What becomes of the player's time while the table can't be reached. The service gives back the time for which
 * it was down, but a browser seldom knows which end is at fault.
 * @param {View} view
 */
function clockInDoubt(view) {
  if (!view.you || view.deadline === null) return false;
  return navigator.onLine
    ? "If the card room is down, the clocks wait for it. If the fault is in your connection, they are still running."
    : "This device is offline, and the table's clocks are still running.";
}

/** @param {View} view */
function warnings(view) {
  return [
    isRemoved(view) && "You have been removed. Finish this game, or leave.",
    isBarred(view) && view.status !== "closed" && "You can't sit here unless the host lets you back.",
    hasAWalkoverToClaim(view) && "An opponent has forfeited. Make a move to show that you are here.",
    view.you?.seat_at_risk &&
      `If your time runs out, you lose ${view.tournament ? "this match" : "your seat"}.`,
    view.closing && !view.tournament && "The table closes after this game.",
  ];
}

/** @param {View} view */
function hasAWalkoverToClaim({ tournament, you, seats, teams }) {
  const partners = teams?.find((team) => you && team.includes(you.seat)) ?? [you?.seat];
  const hasRivalGone = seats.some(({ seat, leaving }) => leaving && !partners.includes(seat));
  return Boolean(tournament && you?.seat_at_risk && hasRivalGone);
}
