/**
 * Outside objects as stakes, and cricket.
 *
 * @typedef {import("/static/js/kit.js").Scene} Scene
 */

import { ask, button, field, form, h, submit } from "/static/js/kit.js";

/** @param {Scene} scene */
export function voteForm({ view, send }) {
  const bounds = { min: 0, max: view.options.chips, value: view.options.min_bet, required: true };
  // A no vote's value counts toward the average too, so both buttons send the form.
  return form(
    "bet",
    ({ value, agree }) => send({ type: "vote", agree: agree === "yes", value: Number(value) }),
    h("input", {
      type: "number",
      name: "value",
      "aria-label": "Its worth in chips",
      "data-key": "vote",
      ...bounds,
    }),
    submit("Agree", "primary", { name: "agree", value: "yes" }),
    submit("Refuse", "plain", { name: "agree", value: "no" }),
  );
}

/**
 * A dialog's `holdsWhile`, for a question that is only about the game being played.
 * @param {Scene["view"]} view @returns {(now: Scene["view"]) => boolean}
 */
export const whileThisGameRuns = (view) => (now) =>
  (now.pause ?? now).status === "playing" && now.game_number === view.game_number;

/** @param {Scene} scene */
export function offerObject({ view, send }) {
  const about =
    "Between hands the others vote on it. If half agree, the average of all their values joins your chips.";
  const fields = field("The object", h("input", { name: "name", required: true, maxlength: 64 }));
  ask(
    { title: "Offer an object", about, fields, verb: "Offer it", holdsWhile: whileThisGameRuns(view) },
    ({ name }) => send({ type: "offer_object", name }),
  );
}

/** @param {Scene} scene */
export function cricketButtons({ view, send }) {
  const { cricket, order, folded, guards, bowled } = view.state;
  const seat = view.you?.seat;
  if (!cricket || seat === undefined || !order.includes(seat) || folded.includes(seat)) return null;
  return [
    !(seat in bowled) && button("Bowl", () => send({ type: "bowl" }), { class: "quiet" }),
    !guards.includes(seat) && button("Take guard", () => send({ type: "take_guard" }), { class: "quiet" }),
  ];
}
