/** French-suited cards, written as in `Th` and `4s`. The Jokers are `Xr` and `Xb`. */

import { svg } from "../ui/dom.js";
import { card, lettering, mark, smallCard } from "./frame.js";

/** @type {Record<string, {name: string, sign: string, ink: string, pip: string}>} */
export const SUITS = {
  c: {
    name: "clubs",
    sign: "♣\ufe0e",
    ink: "black",
    pip: "M-3.5-1.5A5 5 0 1 1 3.5-1.5A5 5 0 1 1 1 4.5Q1.5 9 4 11H-4Q-1.5 9-1 4.5A5 5 0 1 1-3.5-1.5Z",
  },
  d: {
    name: "diamonds",
    sign: "♦\ufe0e",
    ink: "red",
    pip: "M0-11Q3.5-5 8.5 0Q3.5 5 0 11Q-3.5 5-8.5 0Q-3.5-5 0-11Z",
  },
  h: {
    name: "hearts",
    sign: "♥\ufe0e",
    ink: "red",
    pip: "M0 10C-4 4-10 1-10-4.5C-10-11-2-12 0-5.5C2-12 10-11 10-4.5C10 1 4 4 0 10Z",
  },
  s: {
    name: "spades",
    sign: "♠\ufe0e",
    ink: "black",
    pip: "M0-11C4-5 10-2.5 10 2.5C10 8 3 8.5 1 4Q1.5 9 4 11H-4Q-1.5 9-1 4C-3 8.5-10 8-10 2.5C-10-2.5-4-5 0-11Z",
  },
};

/** @type {Record<string, string>} */
const NAMES = { A: "Ace", T: "10", J: "Jack", Q: "Queen", K: "King" };

/** Each court card wears its own headgear. @type {Record<string, string>} */
const HEADGEAR = {
  J: "M-8 6V1A8 8 0 0 1 8 1V6ZM-8 1Q-15-1-13-10Q-11-4-6-4ZM8 1Q15-1 13-10Q11-4 6-4Z",
  Q: "M-10 6L-13-4Q-7 1-6-7Q-2-1 0-10Q2-1 6-7Q7 1 13-4L10 6Z",
  K: "M-11 6L-13-7L-6-1L-1-7V-9H-3V-11H-1V-13H1V-11H3V-9H1V-7L6-1L13-7L11 6Z",
  X: "M-9 7Q-8-3-14 1Q-13-10-4-2Q-4-12 4-11Q1-8 4-2Q13-10 14 1Q8-3 9 7Z",
};

/** For each number, the rows that hold a pair of pips, and those that hold one. */
const LAYOUTS = /** @type {Record<string, [number[], number[]]>} */ ({
  2: [[], [36, 104]],
  3: [[], [36, 70, 104]],
  4: [[36, 104], []],
  5: [[36, 104], [70]],
  6: [[36, 70, 104], []],
  7: [[32, 70, 108], [51]],
  8: [
    [32, 70, 108],
    [51, 89],
  ],
  9: [[28, 56, 84, 112], [70]],
  T: [
    [28, 56, 84, 112],
    [42, 98],
  ],
});

/** @param {string} code */
export function playingCardName([rank = "", suit = ""]) {
  if (rank === "X") return suit === "r" ? "red Joker" : "black Joker";
  return `${NAMES[rank] ?? rank} of ${SUITS[suit]?.name}`;
}

/** @param {string} code @param {string} [note] A word under a court card's emblem. */
export function playingCard(code, note) {
  const [rank = "", letter = ""] = code;
  const suit = SUITS[letter];
  if (!suit) {
    const art = [mark(HEADGEAR.X ?? "", 50, 58, 2.5), lettering("JOKER", 50, 104, 19)];
    return card(playingCardName(code), letter === "r" ? "red" : "black", art);
  }
  const corner = (/** @type {number} */ turn) =>
    svg(
      "g",
      { transform: `rotate(${turn} 50 70)` },
      lettering(rank === "T" ? "10" : rank, 14, 27, rank === "T" ? 21 : 26, "text.index"),
      mark(suit.pip, 14, 38, 0.6),
    );
  return card(playingCardName(code), suit.ink, corner(0), corner(180), middle(rank, suit.pip, note));
}

/** @param {string} code */
export function smallPlayingCard(code) {
  const [rank = "", letter = ""] = code;
  const suit = SUITS[letter];
  const ink = suit?.ink ?? (letter === "r" ? "red" : "black");
  return smallCard(playingCardName(code), ink, suit ? rank.replace("T", "10") + suit.sign : "Joker");
}

/** @param {string} rank @param {string} pip @param {string} [note] */
function middle(rank, pip, note) {
  const [headgear, layout] = [HEADGEAR[rank], LAYOUTS[rank]];
  if (headgear) {
    return [
      svg("rect.court", { x: 28, y: 22, width: 44, height: 96, rx: 22 }),
      svg("g.gilt", {}, mark(headgear, 50, 50, 1.35)),
      mark(pip, 50, note ? 76 : 84, 1.2),
      note && lettering(note, 50, 107, 17),
    ];
  }
  if (!layout) return mark(pip, 50, 70, 2.3);
  const [pairs, singles] = layout;
  const size = pairs.length > 3 ? 0.72 : singles.length && pairs.length > 2 ? 0.8 : 0.88;
  const at = (/** @type {number} */ x, /** @type {number} */ y) => mark(pip, x, y, size, y > 70 ? 180 : 0);
  return [pairs.map((y) => [at(36, y), at(64, y)]), singles.map((y) => at(50, y))];
}
