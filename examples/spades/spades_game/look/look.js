import { button, fan, h, nameAt, offered, playingCard, slot } from "/static/js/kit.js";

const RANKS = "23456789TJQKA";
const SUITS = "cdsh"; // the colours alternate

/** @param {string} code */
const order = (code) => SUITS.indexOf(code.charAt(1)) * RANKS.length + RANKS.indexOf(code.charAt(0));

/** @param {import("/static/js/kit.js").View} view @param {{seat: number, card: string}} played */
const onTheTable = (view, { seat, card }) =>
  h(".played", { "data-key": card }, playingCard(card), h("bdi", {}, nameAt(view, seat)));

/** @type {import("/static/js/kit.js").Look} */
export default {
  blurb: "Two teams of two. Bid your tricks, and take no fewer and not many more.",
  showcase: ["Qs", "As", "Ks"],
  quickPlay: { seats: 4, options: { rounds: 2 } },
  isLong: true,
  forfeit: "The table plays your cards for you, which your partner won't enjoy.",

  holding(scene, seat, near) {
    const hand = scene.hands.get(seat)?.toSorted((one, other) => order(one) - order(other)) ?? [];
    const faces = hand.map((code) => (near ? offered(scene, code, playingCard(code)) : playingCard(code)));
    return faces.length > 0 && fan("Hand", faces);
  },

  badges({ view }, seat) {
    const { bids, taken, scores } = view.state;
    return [
      `Score ${scores[seat % 2]}`,
      ...(seat in bids ? [`${taken[seat]} of ${bids[seat] || "nil"}`] : []),
    ];
  },

  centre({ view }) {
    const { trick, last_trick, tallies } = view.state;
    if (tallies.length) return null;
    /** @type {{seat: number, card: string}[]} */
    const shown = trick.length ? trick : last_trick;
    const places = [0, 1, 2, 3].map((place) => {
      const played = shown[place];
      return played ? onTheTable(view, played) : slot(`${place}`);
    });
    const props = { role: "group", "aria-label": trick.length ? "Trick" : "Last trick" };
    return h(".spades-trick", { ...props, class: !trick.length && "taken" }, places);
  },

  prompt: ({ legal }) => (legal[0]?.type === "bid" ? "How many tricks will you take?" : "Play a card."),

  actions: ({ legal, send }) =>
    legal.map(
      (move) => move.type === "bid" && button(`${move.tricks || "Nil"}`, () => send(move), { class: "bid" }),
    ),

  explanation({ view }) {
    /** @type {{bid: number, taken: number, points: number}[]} */
    const tallies = view.state.tallies;
    const lines = tallies.map(({ bid, taken, points }, team) => {
      const partners = h("bdi", {}, `${nameAt(view, team)} and ${nameAt(view, team + 2)}`);
      return h("p", {}, partners, ` bid ${bid} and took ${taken}, for ${points} points.`);
    });
    return lines.length > 0 && lines;
  },
};
