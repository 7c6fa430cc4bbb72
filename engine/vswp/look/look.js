/**
 * @typedef {import("/static/js/kit.js").Scene} Scene
 * @typedef {import("./add-on-cards.js").Face} Face
 * @typedef {import("./showdown.js").Shown} Shown
 * @typedef {{amount: number, contenders: number[]}} Pot
 * @typedef {object} State
 * @property {number} hand_number
 * @property {boolean} hand_over
 * @property {number | null} button
 * @property {string} direction
 * @property {number[]} order
 * @property {number[]} players
 * @property {boolean} helmets_off
 * @property {string[]} community
 * @property {Record<number, number>} chips
 * @property {Record<number, number>} bets
 * @property {Pot[]} pots
 * @property {number} base_bet
 * @property {number} minimum_bet
 * @property {boolean} cricket
 * @property {boolean} rubber_chicken
 * @property {number[]} folded
 * @property {number[]} backended
 * @property {number[]} agreed_to_end
 * @property {Record<number, {kind: string}>} drinks
 * @property {{hands: Shown[], topsy_turvy: boolean, on_the_ring?: string} | null} showdown
 * @property {Record<number, string[]>} score_notes
 * @property {{seat: number, name: string} | null} offer
 * @property {Record<number, string>} bowled
 * @property {(Pot & {shares: {seat: number, amount: number}[]})[]} won
 */

import {
  faceDown,
  fan,
  h,
  listed,
  nameAt,
  number,
  playingCard,
  playingCardName,
  slot,
  smallPlayingCard,
  titled,
} from "/static/js/kit.js";
import { actions, extras } from "./actions.js";
import { addOnCard, smallAddOnCard } from "./add-on-cards.js";
import { addOnDecks } from "./add-on-decks.js";
import { dealersQuestion, openProposal, ruleBook } from "./house-rules.js";
import { multiplierGraph } from "./multipliers.js";
import { explained, noted, potName, sum } from "./showdown.js";

/** @type {Record<string, string>} */
const COURT_NOTES = { J: "×2", Q: "×3", K: "×4" };
/** @type {[string, number[]][]} */
const STREETS = [
  ["Knuckle", [0]],
  ["Flaps", [1, 2, 3, 4]],
  ["Pants", [5]],
];
/** The last hand is announced once there are fewer than this many to go. */
const HANDS_IN_SIGHT = 100;
const OUT_OF_A_STACK = ["ante_paid", "bet_made", "called", "multiplied", "gargled", "chips_forfeited"];

/** @param {Scene} scene @returns {State} */
function stateOf({ view: { state } }) {
  for (const face of state.add_on_cards) addOns.set(face.code, face);
  return state;
}

/** The faces of add-on cards, from the view that was last drawn. @type {Map<string, Face>} */
const addOns = new Map();

/** @param {string} code */
function card(code) {
  const face = addOns.get(code);
  return face ? addOnCard(face) : playingCard(code, COURT_NOTES[code.charAt(0)]);
}

/** @param {string} code */
const isRegular = (code) => /^([2-9TJQKA][cdhs]|X[rb])$/.test(code);

/** @param {string} code */
const cardName = (code) => (isRegular(code) ? playingCardName(code) : code);

/** @param {Scene} scene */
function bestFive(scene) {
  const { best, notes, squashed, bears_the_ring } = scene.view.you?.insight ?? {};
  return (
    !stateOf(scene).hand_over && [
      best &&
        h(
          ".best-five",
          {},
          fan("Your best five", best.cards.map(card)),
          h("p", {}, h("span.unseen", {}, "Best five: "), sum(best), noted(notes)),
        ),
      bears_the_ring && h("p.hint", {}, "You bear the Ring, and lose any showdown. Nobody else knows."),
      squashed && h("p.hint", {}, "Squashed Spin: you can't multiply in this hand. Nobody else knows."),
    ]
  );
}

/** Which hand it is, and the options and special rules that bear on it now. @param {Scene} scene */
function announcements(scene) {
  const { hand_number, hand_over, community, direction, helmets_off, rubber_chicken, cricket } =
    stateOf(scene);
  const { max_hands, ante, rainy, jokers, add_ons } = scene.view.options;
  const isEndInSight = max_hands - hand_number < HANDS_IN_SIGHT;
  const atTheDeal = [
    ante > 0 && `Ante ${number(ante)}`,
    jokers && "Jokers are in",
    add_ons?.length > 0 && "Add-on cards are in",
    rainy && `Rain: betting goes to the ${direction}`,
  ];
  const inPlay = [
    ...(community.length ? [] : atTheDeal),
    helmets_off && "Helmets Off",
    rubber_chicken && "Rubber Chicken",
    cricket && "Cricket: a wicket adds a point",
  ];
  const hand = `Hand ${hand_number}${isEndInSight ? ` of ${max_hands}` : ""}`;
  return [hand, ...(hand_over ? [] : inPlay)].filter(Boolean);
}

/** @type {import("/static/js/kit.js").Look} */
export default {
  blurb: "Poker scored in points, where Kings multiply and every raise has a name.",
  showcase: ["Th", "Ks", "Xr"],
  quickPlay: { seats: 4, options: { ante: 100, min_bet: 100, max_hands: 12, jokers: true } },
  card,
  cardName,
  smallCard: (code) => (isRegular(code) ? smallPlayingCard(code) : smallAddOnCard(code, addOns.get(code))),
  isCard: isRegular,
  isLong: true,
  forfeit: "You fold, and forfeit your chips.",
  actions,
  extras,
  question: (scene) => dealersQuestion(scene) ?? openProposal(scene),
  deferrals: {
    offer_object: {
      until: ({ status, state }) => status === "playing" && state.hand_over && !state.offer,
      words: "this hand ends",
      refusals: ["hand_in_play", "object_on_offer", "no_game"],
    },
  },
  describe: ({ type, name, to }) => (type === "offer_object" ? `Your offer of "${name}"` : to && titled(to)),
  unlistedMoves: ["declare"],
  optionControls: { add_ons: addOnDecks },
  panel: ruleBook,
  waitingFor: (view) => (view.rule_book?.questions?.length && !view.next_deal_at ? "the Dealer" : null),
  aside: (scene) => multiplierGraph(scene.view.state),

  holding(scene, seat, near) {
    const state = stateOf(scene);
    const pit = state.showdown?.hands.find((shown) => shown.seat === seat)?.pit ?? scene.hands.get(seat);
    const live = state.order.includes(seat) && !state.folded.includes(seat);
    const bet = !state.hand_over && state.bets[seat];
    const chips = h(
      "p.chips",
      {},
      h("strong", {}, number(state.chips[seat] ?? 0)),
      h("span.unit", {}, " chips"),
      bet ? h("span.bet-chip", {}, h("span.verb", {}, "bet "), number(bet)) : null,
    );
    const cards = pit?.length ? fan("Pit", pit.map(card)) : faceDown(live ? 2 : 0);
    return h(
      ".pit",
      { class: !live && "folded" },
      cards,
      h("div", {}, chips, near && live && bestFive(scene)),
    );
  },

  badges(scene, seat) {
    const state = stateOf(scene);
    return [
      state.button === seat && "Button",
      !state.players.includes(seat) ? "Out" : state.folded.includes(seat) && "Folded",
      state.backended.includes(seat) && "Backended",
      state.drinks[seat] && titled(state.drinks[seat].kind),
      state.bowled[seat] && titled(state.bowled[seat]),
      state.agreed_to_end.includes(seat) && "Would end",
    ].filter((badge) => typeof badge === "string");
  },

  centre(scene) {
    const { community, pots } = stateOf(scene);
    const streets = STREETS.map(([name, places]) => {
      const cards = places.map((place) => (community[place] ? card(community[place]) : slot(`${place}`)));
      return h(".street", {}, fan(name, cards), h("span", { "aria-hidden": "true" }, name));
    });
    const layers = pots.map(({ amount, contenders }, place) => {
      const seat = scene.view.you?.seat ?? -1;
      const isOutOfReach = pots[0]?.contenders.includes(seat) && !contenders.includes(seat);
      const title = `For ${listed(contenders.map((one) => nameAt(scene.view, one)))}`;
      const chips = h("strong", {}, number(amount));
      return h("span.pot", { title }, `${potName(place)} `, chips, isOutOfReach && " (you aren't in it)");
    });
    return h(
      ".board",
      {},
      h(".streets", {}, streets),
      h("p.pots", {}, layers, h("span", {}, announcements(scene).join(" · "))),
    );
  },

  prompt(scene) {
    const { offer, base_bet, minimum_bet } = stateOf(scene);
    if (offer) return `${nameAt(scene.view, offer.seat)} offers "${offer.name}". What is it worth?`;
    return base_bet ? "Call, multiply or fold." : `Check, or set the base bet, from ${number(minimum_bet)}.`;
  },

  explanation(scene) {
    return explained(scene.view, stateOf(scene), { card, cardName });
  },

  tally: {
    title: "Chips",
    start: (started) => started.table.settings.options.chips,
    apply(chips, { type, data }) {
      if (OUT_OF_A_STACK.includes(type)) chips[data.seat] -= data.amount;
      if (type === "chips_returned") chips[data.seat] += data.amount;
      if (type === "object_valued") chips[data.seat] += data.chips;
      if (type === "pot_won") for (const { seat, amount } of data.shares) chips[seat] += amount;
    },
  },
};
