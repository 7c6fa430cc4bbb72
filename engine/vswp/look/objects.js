/**
 * Outside objects as stakes, and cricket.
 *
 * @typedef {import("/static/js/kit.js").Scene} Scene
 */

import { button, dialog, field, form, h, submit } from "/static/js/kit.js";

/** @param {Scene} scene */
export function voteForm({ view, send }) {
  const bounds = { min: 0, max: view.options.chips, value: view.options.min_bet, required: true };
  return form(
    "bet",
    ({ value }) => send({ type: "vote", agree: true, value: Number(value) }),
    h("input", {
      type: "number",
      name: "value",
      "aria-label": "Its worth in chips",
      "data-key": "vote",
      ...bounds,
    }),
    submit("Agree"),
    button("Refuse", () => send({ type: "vote", agree: false, value: 0 })),
  );
}

/** @param {Scene["send"]} send */
export function offerObject(send) {
  const offer = (/** @type {Record<string, string>} */ { name }) => {
    box.close();
    send({ type: "offer_object", name }, ({ status, state }) => status === "playing" && state.hand_over);
  };
  const box = dialog(
    "Offer an object",
    h("p", {}, "Between hands the others vote on it. If half agree, its value joins your chips."),
    form(
      "stacked",
      offer,
      field("The object", h("input", { name: "name", required: true, maxlength: 64 })),
      submit("Offer it"),
    ),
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
