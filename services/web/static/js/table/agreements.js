/** What the players at a table can agree on: a change of rules, and a pause. */

/** @import { PauseRequest, Scene, View } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */

import { ask } from "../ui/dialog.js";
import { button, field, h, select } from "../ui/dom.js";
import { counted, dateAndTime } from "../ui/format.js";
import { mayLeave } from "./leaving.js";
import { matter, sitters } from "./matters.js";
import { proposalList } from "./proposals.js";
import { ownSeat } from "./seating.js";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
const PAUSES_MS = [HOUR_MS, DAY_MS, 3 * DAY_MS, 7 * DAY_MS, 14 * DAY_MS];
const USUAL_PAUSE_MS = 7 * DAY_MS;

/** What the others wait for this player to agree to, for the action bar. @param {Scene} scene @returns {Child} */
export function agreements(scene) {
  const { you, status, pause, pause_request } = scene.view;
  if (!you) return null;
  if (status === "waiting" || status === "settling") return proposalList(scene);
  const row = pause ? agreedPause(scene) : pause_request && requested(scene, pause_request);
  return row && h("ul.matters", { "aria-label": "Pause", "aria-live": "polite", "data-key": "pause" }, row);
}

/** The button that asks for a pause, where one can be had. @param {Scene} scene @returns {Child} */
export const pauseButton = (scene) =>
  mayAskForAPause(scene.view) &&
  button(othersInGame(scene.view).length ? "Ask for a pause" : "Pause the game", () => askForAPause(scene));

/** Why a table is paused. @param {View} view */
export const whyPaused = ({ pause }) =>
  pause?.until
    ? `Paused by agreement until ${dateAndTime(pause.until)}.`
    : "An operator has paused this table.";

/** Whether the player was dealt in, and hasn't left the game. @param {View} view */
const isInGame = (view) => ownSeat(view)?.dealt_in === true && mayLeave(view);

/** @param {View} view */
const othersInGame = ({ seats, you }) =>
  seats.filter(({ seat, dealt_in, bot, leaving }) => seat !== you?.seat && dealt_in && !bot && !leaving);

/** @param {View} view */
const mayAskForAPause = (view) =>
  view.pausable &&
  !view.seats.some(({ bot, leaving }) => leaving && !bot) &&
  view.status === "playing" &&
  isInGame(view) &&
  !view.pause_request?.awaited.length;

/** @param {number} ms */
function length(ms) {
  if (ms % DAY_MS === 0) return counted(ms / DAY_MS, "day");
  return ms % HOUR_MS === 0 ? counted(ms / HOUR_MS, "hour") : counted(Math.ceil(ms / MINUTE_MS), "minute");
}

/** @param {Scene} scene */
function askForAPause({ view, send }) {
  const isAlone = !othersInGame(view).length;
  const about = isAlone
    ? "The clocks stop at once. You can resume, or leave, at any time."
    : "The clocks stop once everyone in this game agrees. Anyone can resume early or leave, but that doesn't start your clock before the agreed time.";
  const lengths = PAUSES_MS.map((ms) => /** @type {[number, string]} */ ([ms, length(ms)]));
  const fields = field("Pause for", select(lengths, USUAL_PAUSE_MS, { name: "length" }));
  const [title, verb] = isAlone ? ["Pause the game", "Pause"] : ["Ask for a pause", "Ask"];
  const holdsWhile = (/** @type {View} */ now) =>
    mayAskForAPause(now) && now.game_number === view.game_number;
  ask({ title, about, fields, verb, holdsWhile }, (values) =>
    send({ type: "request_pause", length_ms: Number(values.length) }),
  );
}

/** @param {Scene} scene @param {PauseRequest} request */
function requested({ view, send }, { id, seat, length_ms, accepted_by, awaited, declined_by }) {
  const mine = view.you?.seat ?? -1;
  const isInFavour = mine === seat || accepted_by.includes(mine);
  if (declined_by !== null) {
    const what = [sitters(view, [declined_by]), " didn't agree to the pause."];
    return isInFavour && declined_by !== mine && matter(id, what, "The clocks are running.", null);
  }
  const who = mine === seat ? "You ask" : [sitters(view, [seat]), " asks"];
  const decline = () => send({ type: "decline_pause", request: id });
  return matter(
    id,
    [who, " to ", h("strong", {}, `pause for ${length(length_ms)}`), "."],
    ["The clocks keep running. Waiting for ", sitters(view, awaited), "."],
    [
      awaited.includes(mine) &&
        button("Agree", () => send({ type: "accept_pause", request: id }), { class: "primary" }),
      (isInFavour || awaited.includes(mine)) && button(mine === seat ? "Withdraw" : "Decline", decline),
    ],
  );
}

/** @param {Scene} scene */
function agreedPause({ view, send }) {
  const until = view.pause?.until;
  if (!until || !isInGame(view)) return null;
  const others = othersInGame(view).length
    ? ` Anyone else's clock runs from ${dateAndTime(until)}, unless they move sooner.`
    : "";
  const question = {
    title: "Resume the game",
    about: `Your clock runs again from now.${others}`,
    holdsWhile: (/** @type {View} */ now) => now.pause?.until === until,
  };
  const resume = button("Resume", () => ask(question, () => send({ type: "end_pause" })));
  return matter("paused", null, "Your clock is stopped until then, unless you resume or move.", resume);
}
