/**
 * The end of a hand explained: who was in each pot and who took it, and the sum behind each score.
 *
 * @typedef {import("/static/js/kit.js").View} View
 * @typedef {import("./look.js").State} State
 * @typedef {{card: (code: string) => Element, cardName: (code: string) => string}} Deck
 * @typedef {{points: number, cards: string[], combo: string | null, arithmetic: string}} Score
 * @typedef {{seat: number, pit: string[], score: Score, bears_the_ring?: boolean}} Shown
 */

import { fan, h, listed, nameAt, number, titled } from "/static/js/kit.js";

/** @param {number} place */
export const potName = (place) => (place ? `Side pot ${place}` : "Pot");

/** @param {string[]} [notes] */
export const noted = (notes = []) => notes.length > 0 && h("span.score-notes", {}, `${notes.join(". ")}.`);

/** @param {Score} score */
export const sum = ({ combo, arithmetic }) => [
  h("strong", {}, combo ? titled(combo).replace("Spin ", "Spin-") : "No combo"),
  " ",
  h("span.arithmetic", {}, arithmetic.replaceAll("x", "×")),
];

/** @param {View} view @param {State} state @param {Deck} deck */
export function explained(view, state, { card, cardName }) {
  const { showdown, won } = state;
  const pots = won.map((pot, place) => potWon(view, state, pot, place));
  if (!showdown) return pots.length > 0 && pots;
  const { hands, on_the_ring, topsy_turvy } = showdown;
  const best = hands.toSorted((one, other) => other.score.points - one.score.points);
  return [
    pots.length ? pots : h("p", {}, "The pot was empty."),
    on_the_ring && h("p.hint", {}, `On the Ring: ${cardName(on_the_ring)}.`),
    topsy_turvy && h("p.hint", {}, "It is Tuesday evening, so drinks count the other way."),
    h(
      "ol.showdown",
      {},
      best.map((shown) => shownHand(view, state, shown, card)),
    ),
  ];
}

/** @param {View} view @param {State} state @param {State["won"][number]} pot @param {number} place */
function potWon(view, { showdown }, { amount, shares, contenders }, place) {
  /** @param {number[]} seats */
  const names = (seats) => h("bdi", {}, listed(seats.map((seat) => nameAt(view, seat))));
  const others = (showdown?.hands ?? []).map(({ seat }) => seat).filter((seat) => !contenders.includes(seat));
  const isLong = others.length > 0 && contenders.length > others.length + 3;
  const among = isLong ? ["all who showed but ", names(others)] : names(contenders);
  return h(
    "p.pot-won",
    {},
    `${potName(place)}: ${number(amount)} to `,
    h("strong", {}, names(shares.map(({ seat }) => seat))),
    showdown ? "." : ", unseen.",
    place > 0 && h("span.contenders", {}, " In it: ", among, "."),
  );
}

/**
 * A hand's five cards, those from its Pit first, and its score.
 * @param {View} view @param {State} state @param {Shown} shown @param {Deck["card"]} card
 */
function shownHand(view, { won, score_notes }, { seat, pit, score, bears_the_ring }, card) {
  const [own, shared] = [true, false].map((isOwn) =>
    score.cards.filter((code) => pit.includes(code) === isOwn),
  );
  const hasWon = won.some(({ shares }) => shares.some((share) => share.seat === seat));
  return h(
    "li",
    { class: hasWon && "winning" },
    h(".five", {}, fan("From the Pit", own.map(card)), fan("From the community cards", shared.map(card))),
    h(
      "p",
      {},
      h("bdi", {}, nameAt(view, seat)),
      bears_the_ring ? " bears the Ring, and loses: " : ": ",
      sum(score),
      noted(score_notes[seat]),
    ),
  );
}
