/**
 * @typedef {import("/static/js/kit.js").Scene} Scene
 * @typedef {{seat: number, cards: string[], strength: number[]}} Shown
 * @typedef {{reason: string, dominate: number | null, challenger: number | null}} Outcome
 * @typedef {object} State
 * @property {Record<number, number>} builds
 * @property {number[]} ready
 * @property {number | null} discarding
 * @property {number} stock
 * @property {{hands: Shown[], outcome: Outcome} | null} showdown
 * @property {Record<string, string>} tie_breaks
 */

import { back, button, faceDown, fan, h, isk, nameAt, offered } from "/static/js/kit.js";
import { COLOURS, colourSign, smallVidetwolleCard, videtwolleCard, videtwolleCardName } from "./cards.js";
import { deckPage } from "./deck-page.js";

/** @type {Record<string, string>} */
const WITHOUT_A_CONFLICT = {
  no_white: "Nobody holds white, so there is no Encounter.",
  only_white: "Only one player holds white, and wins unchallenged.",
  dominate_tied: "The two best in white are tied, so there is no Dominate.",
  challenger_tied: "Second place in white is tied, so the Dominate has no Challenger.",
};

/** @type {Record<string, string>} */
const TIES = { encounter: "Best in white", challenger: "Second best in white", conflict: "The Conflict" };

/** @param {Scene} scene @returns {State} */
const stateOf = (scene) => scene.view.state;

/** @param {string[]} cards @param {string} colour */
const total = (cards, colour) =>
  cards.reduce((sum, code) => sum + (code[0] === colour ? Number(code[2]) : 0), 0);

/** @param {Scene} scene @param {number} seat */
const cardsAt = (scene, seat) =>
  stateOf(scene).showdown?.hands.find((shown) => shown.seat === seat)?.cards ?? scene.hands.get(seat);

/** @param {string[]} cards @param {string} colour */
const inColour = (cards, colour) =>
  h(
    "span.total",
    {},
    colourSign(colour),
    h("span.colour", {}, `${COLOURS[colour]?.name} `),
    total(cards, colour),
  );

/** @param {string[]} cards */
const strength = (cards) =>
  h(
    ".strength",
    { role: "group", "aria-label": "Strength" },
    [..."WRG"].map((colour) => inColour(cards, colour)),
  );

/** @param {Scene} scene @param {string} title @param {[number, string][]} sides Each seat, and its colour. */
function bout(scene, title, sides) {
  const [first, second] = sides.map(([seat, colour]) =>
    h("span.side", {}, h("bdi", {}, nameAt(scene.view, seat)), inColour(cardsAt(scene, seat) ?? [], colour)),
  );
  return h(".bout", {}, h("h3", {}, title), h("p", {}, first, h("span.versus", {}, " against "), second));
}

/** @param {Scene} scene */
const tieBreaks = (scene) =>
  Object.entries(stateOf(scene).tie_breaks).map(([which, margin]) =>
    h("p.tie", {}, `${TIES[which]}: ${margin}.`),
  );

/** Every hand, the best in white first. It includes players who have left. @param {Scene} scene @param {Shown[]} hands */
function shown(scene, hands) {
  const rows = hands
    .toSorted((one, other) => (other.strength[0] ?? 0) - (one.strength[0] ?? 0))
    .map(({ seat, cards }) =>
      h(
        "li",
        { class: scene.view.seats.some((taken) => taken.seat === seat && taken.dealt_in) && "seated" },
        fan("Hand", cards.map(videtwolleCard)),
        h("div", {}, h("bdi", {}, nameAt(scene.view, seat)), strength(cards)),
      ),
    );
  return h("ul.shown-hands", {}, rows);
}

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
    if (legal.some(({ type }) => type === "build")) return "Build for a new card, or keep this hand.";
    const isShort = view.seats.some(
      ({ seat, stack }) => seat === view.you?.seat && stack < view.options.build_cost,
    );
    return isShort ? "Your stack is too small to build." : "You may build no more.";
  },

  actions({ legal, send, view }) {
    const move = (/** @type {string} */ type, /** @type {string} */ label, look = "") =>
      button(label, () => send({ type }), { disabled: !legal.some((m) => m.type === type), class: look });
    return [move("build", `Build for ${isk(view.options.build_cost)}`, "primary"), move("ready", "Ready")];
  },

  explanation(scene) {
    const { showdown } = stateOf(scene);
    if (!showdown) return null;
    const { dominate, challenger, reason } = showdown.outcome;
    const details = [tieBreaks(scene), shown(scene, showdown.hands)];
    if (dominate === null || challenger === null) return [h("p", {}, WITHOUT_A_CONFLICT[reason]), details];
    const bouts = h(
      ".bouts",
      {},
      bout(scene, "Encounter", [
        [dominate, "W"],
        [challenger, "W"],
      ]),
      bout(scene, "Conflict", [
        [dominate, "G"],
        [challenger, "R"],
      ]),
    );
    return [bouts, details];
  },
};
