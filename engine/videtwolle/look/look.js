/**
 * @typedef {import("/static/js/kit.js").Scene} Scene
 * @typedef {object} State
 * @property {Record<number, number>} builds
 * @property {number[]} ready
 * @property {number | null} discarding
 * @property {number} stock
 * @property {import("./showdown.js").Showdown | null} showdown
 * @property {Record<string, string>} tie_breaks
 */

import { back, button, faceDown, fan, h, isk, number, offered } from "/static/js/kit.js";
import { smallVidetwolleCard, videtwolleCard, videtwolleCardName } from "./cards.js";
import { deckPage } from "./deck-page.js";
import { explained } from "./showdown.js";
import { strength } from "./strength.js";

/** @param {Scene} scene @returns {State} */
const stateOf = (scene) => scene.view.state;

/** @param {Scene} scene @param {number} seat */
const cardsAt = (scene, seat) =>
  stateOf(scene).showdown?.hands.find((shown) => shown.seat === seat)?.cards ?? scene.hands.get(seat);

/** @param {number} left How many more builds the Build Cap allows. */
const capWarning = (left) => (left > 3 ? "" : ` The Build Cap allows ${left} more.`);

/** @type {import("/static/js/kit.js").Look} */
export default {
  blurb: "Pay to improve five cards. The best two in white meet, and green defends against red.",
  showcase: ["RF4", "WP5", "GR3"],
  quickPlay: { seats: 4, options: {} },
  links: [{ href: "#/deck", text: "The deck" }],
  pages: { deck: deckPage },
  card: videtwolleCard,
  cardName: videtwolleCardName,
  smallCard: smallVidetwolleCard,
  isCard: (code) => /^[WRG][PFR][1-5]$/.test(code),
  forfeit: "You keep the hand that you have, and it can still win.",
  describe: ({ card }) => card && `Discarding the ${videtwolleCardName(card)}`,

  holding(scene, seat, near) {
    const cards = cardsAt(scene, seat);
    if (!cards) return faceDown(stateOf(scene).discarding === seat ? 6 : 5);
    const faces = cards.map((code) =>
      near ? offered(scene, code, videtwolleCard(code)) : videtwolleCard(code),
    );
    return [fan("Hand", faces), strength(cards)];
  },

  badges(scene, seat) {
    const { builds, ready, showdown } = stateOf(scene);
    const { dominate, challenger } = showdown?.outcome ?? {};
    if (showdown) return seat === dominate ? ["Dominate"] : seat === challenger ? ["Challenger"] : [];
    const built = builds[seat] ? [`${builds[seat]} of ${scene.view.options.build_cap} builds`] : [];
    return ready.includes(seat) ? [...built, "Ready"] : built;
  },

  centre(scene) {
    const { stock, showdown } = stateOf(scene);
    return !showdown && h(".stock-pile", {}, back(), h("span", {}, `${stock} to draw`));
  },

  prompt(scene) {
    if (stateOf(scene).discarding !== null) return "Choose a card to discard.";
    const { legal, view } = scene;
    const left = view.options.build_cap - (stateOf(scene).builds[view.you?.seat ?? 0] ?? 0);
    if (legal.some(({ type }) => type === "build"))
      return `Build for a new card, or keep this hand.${capWarning(left)}`;
    const isShort = view.seats.some(
      ({ seat, stack }) => seat === view.you?.seat && stack < view.options.build_cost,
    );
    return isShort
      ? "Your stack is too small to build."
      : `The Build Cap is ${view.options.build_cap}, so you may build no more.`;
  },

  actions({ legal, send, view }) {
    const move = (/** @type {string} */ type, /** @type {string} */ label, look = "") =>
      button(label, () => send({ type }), { disabled: !legal.some((m) => m.type === type), class: look });
    const cost = view.options.build_cost;
    const price = view.tournament ? `${number(cost)} of your score` : isk(cost);
    return [move("build", `Build for ${price}`, "primary"), move("ready", "Ready")];
  },

  explanation(scene) {
    const { showdown, tie_breaks } = stateOf(scene);
    return showdown && explained(scene.view, showdown, tie_breaks);
  },
};
