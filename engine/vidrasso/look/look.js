/**
 * @typedef {import("/static/js/kit.js").Scene} Scene
 * @typedef {object} State
 * @property {number} round
 * @property {string} phase
 * @property {number | null} dealer
 * @property {string | null} trump_suit
 * @property {number | null} trump_rank
 * @property {Record<number, {face_up: string | null, face_down: boolean}[]>} piles
 * @property {Record<number, number>} hand_sizes
 * @property {string[]} trick
 * @property {{winner: number, cards: string[], points: number} | null} last_trick
 * @property {Record<number, number>} points
 * @property {Record<number, number>} scores
 * @property {Record<number, import("./score-sheet.js").Tally> | null} scoring
 * @property {number | null} resigned
 */

import {
  back,
  button,
  faceDown,
  fan,
  h,
  nameAt,
  offered,
  playingCard,
  playingCardName,
  SUITS,
  slot,
  titled,
} from "/static/js/kit.js";
import { scoreSheet } from "./score-sheet.js";

/** By the option `set_aside`. @type {Record<string, string>} */
const SETTING_ASIDE = {
  own: "Set one card from your hand aside. You score it.",
  gift: "Gift: set one card from your hand aside. Your opponent scores it.",
};

/** @param {Scene} scene @returns {State} */
const stateOf = (scene) => scene.view.state;

/** @param {string} code */
const rankOf = (code) => (code[0] === "A" ? 1 : Number(code[0]));

/** @param {number} rank */
const rankName = (rank) => (rank === 1 ? "Aces" : `${rank}s`);

/** A card, starred if it is a trump. @param {State} state @param {string} code */
function face(state, code) {
  const drawn = playingCard(code);
  const kind = rankOf(code) === state.trump_rank ? "rank" : code[1] === state.trump_suit ? "suit" : null;
  const label = kind ? `${playingCardName(code)}, trump ${kind}` : playingCardName(code);
  const stars = kind && h("span.stars", {}, kind === "rank" ? "★★" : "★");
  return h("span.marked", { role: "img", "aria-label": label, "data-key": code }, drawn, stars);
}

/** With all cards up, the face-down row is known from the log. @param {Scene} scene @param {number} seat */
const buried = (scene, seat) =>
  scene.opened?.findLast(({ type, data }) => type === "strawmen_dealt" && data.seat === seat)?.secret?.data
    .cards;

/** @param {Scene} scene @param {number} seat @param {(code: string) => Element} draw */
function strawmen(scene, seat, draw) {
  const piles = (stateOf(scene).piles[seat] ?? []).map(({ face_up, face_down }, place) => {
    const known = buried(scene, seat)?.[place];
    const under = face_down && h(".under", {}, known ? playingCard(known) : back());
    return h(".pile", { "data-key": place }, under, face_up ? draw(face_up) : !face_down && slot());
  });
  return h(".strawmen", { role: "group", "aria-label": "Strawmen" }, piles);
}

/** @param {State} state */
function trumps({ trump_suit, trump_rank }) {
  const suit = SUITS[trump_suit ?? ""];
  return h(
    "dl.trumps",
    {},
    h("dt", {}, "★★ Trump rank"),
    h("dd", {}, trump_rank ? rankName(trump_rank) : "not named"),
    h("dt", {}, "★ Trump suit"),
    h("dd", {}, suit ? `${suit.sign} ${titled(suit.name)}` : "not named"),
  );
}

/** The last trick, which stays on the felt until the next is taken. @param {Scene} scene */
function lastTrick(scene) {
  const state = stateOf(scene);
  const last = state.last_trick;
  if (!last) return null;
  const cards = last.cards.map((code) => face(state, code));
  const caption = h("span", {}, h("bdi", {}, nameAt(scene.view, last.winner)), ` took ${last.points}`);
  return h(".trick.last", { "data-key": "last" }, fan("Last trick", cards), caption);
}

/**
 * What the option `trump_choice` has done, as a sentence to go before the prompt.
 * @param {Scene} scene @param {number} choices 2 if the player may name either the suit or the rank.
 */
function whyYouChoose(scene, choices) {
  const { scores, trump_suit } = stateOf(scene);
  if (scene.view.options.trump_choice === "random")
    return `${titled(SUITS[trump_suit ?? ""]?.name ?? "")} were drawn by lot. `;
  if (choices < 2) return "";
  return new Set(Object.values(scores)).size > 1 ? "You are behind. " : "You didn't deal. ";
}

/** @type {import("/static/js/kit.js").Look} */
export default {
  blurb: "Tricks for two. Half your cards lie in the open or buried, and you each name a trump.",
  showcase: ["7s", "Ah", "9d"],
  quickPlay: { seats: 2, options: {} },
  card: playingCard,
  cardName: playingCardName,
  isLong: true,
  forfeit: "You forfeit the match, whatever the score.",
  describe: ({ type, card }) =>
    card && `${type === "play" ? "Playing" : "Setting aside"} the ${playingCardName(card)}`,

  holding(scene, seat, near) {
    const state = stateOf(scene);
    const draw = (/** @type {string} */ code) =>
      near ? offered(scene, code, face(state, code)) : face(state, code);
    const sorted = scene.hands
      .get(seat)
      ?.toSorted((a, b) => a.charCodeAt(1) - b.charCodeAt(1) || rankOf(a) - rankOf(b));
    const hand = sorted ? fan("Hand", sorted.map(draw)) : faceDown(state.hand_sizes[seat] ?? 0);
    return near ? [strawmen(scene, seat, draw), hand] : [hand, strawmen(scene, seat, draw)];
  },

  badges(scene, seat) {
    const { dealer, scores, points, scoring } = stateOf(scene);
    const score = `${scores[seat]} of ${scene.view.options.target}`;
    return [
      score,
      ...(scoring ? [] : [`+${points[seat]} this round`]),
      ...(dealer === seat ? ["Dealer"] : []),
    ];
  },

  centre(scene) {
    const state = stateOf(scene);
    const places = [0, 1].map((place) =>
      state.trick[place] ? face(state, state.trick[place]) : slot(`${place}`),
    );
    const current = h(".trick", {}, fan("Trick", places), h("span", {}, `Round ${state.round}`));
    return [lastTrick(scene), !state.scoring && state.resigned === null && current, trumps(state)];
  },

  prompt(scene) {
    const { phase, trick } = stateOf(scene);
    if (phase === "set_aside") return SETTING_ASIDE[scene.view.options.set_aside] ?? "";
    if (phase === "tricks") return trick.length ? "Follow, from your hand or strawmen." : "Your lead.";
    const choices = new Set(scene.legal.map((move) => move.type.replace("choose_", "")));
    return `${whyYouChoose(scene, choices.size)}Name the trump ${[...choices].join(" or ")}.`;
  },

  actions: ({ legal, send }) =>
    legal.map((move) => {
      const suit = SUITS[move.suit];
      const label = suit ? `${suit.sign} ${titled(suit.name)}` : move.rank && rankName(move.rank);
      return label && button(label, () => send(move), { class: "trump" });
    }),

  explanation(scene) {
    const { scoring, resigned, round } = stateOf(scene);
    if (resigned !== null) return h("p", {}, "The match was forfeited.");
    return scoring && scoreSheet(scene.view, round, Object.values(scoring));
  },

  tally: {
    title: "Points",
    start: () => 0,
    apply(points, { type, data }) {
      if (type === "trick_won") points[data.winner] += data.points;
      if (type === "round_scored") for (const { seat, score } of data.tallies) points[seat] = score;
    },
  },
};
