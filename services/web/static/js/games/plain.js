/** The look of a game that brings none, and of whatever a game's own look leaves out. */

import { card, fan, lettering, offered, smallCard } from "../cards/frame.js";
import { playingCard, playingCardName, smallPlayingCard } from "../cards/playing.js";
import { button, h } from "../ui/dom.js";
import { nameAt, titled } from "../ui/format.js";

const FRENCH = /^[2-9TJQKA][cdhs]$/;
const TABLES_OWN_FIELDS = ["type", "id", "turn"];

/** @type {import("../types.js").WholeLook} */
export const plain = {
  blurb: "",
  showcase: [],
  card: (code) =>
    FRENCH.test(code)
      ? playingCard(code)
      : card(code, "black", lettering(code, 50, 78, Math.min(34, 140 / code.length))),
  cardName: (code) => (FRENCH.test(code) ? playingCardName(code) : code),
  smallCard(code) {
    return FRENCH.test(code)
      ? smallPlayingCard(code)
      : smallCard(this.cardName(code), "black", this.cardName(code));
  },
  isCard: (code) => FRENCH.test(code),
  forfeit: "You give up any further say in this game.",
  holding(scene, seat, near) {
    const faces = scene.hands.get(seat)?.map((code) => {
      const face = this.card(code);
      return near ? offered(scene, code, face) : face;
    });
    return faces?.length ? fan("Hand", faces) : null;
  },
  badges: () => [],
  centre: ({ view }) =>
    h(
      "dl.facts",
      {},
      Object.entries(view.state).map(([name, value]) => {
        const words = worded(view, value);
        return words && h("div", { "data-key": name }, h("dt", {}, titled(name)), h("dd", {}, words));
      }),
    ),
  prompt: () => "Your move.",
  actions: ({ legal, send }) => legal.map((move) => button(label(move), () => send(move))),
  explanation: () => null,
};

/** @param {import("../types.js").Command} move */
function label(move) {
  const values = Object.entries(move).filter(([name]) => !TABLES_OWN_FIELDS.includes(name));
  const words = values.map(([, value]) => (typeof value === "string" ? value : JSON.stringify(value)));
  return [titled(move.type), ...words].join(" ");
}

/**
 * Any JSON in words. A key that is the number of a seat is taken to mean its player.
 * @param {import("../types.js").View} view @param {unknown} value @returns {string}
 */
function worded(view, value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (value === null || typeof value !== "object") return `${value ?? ""}`;
  if (Array.isArray(value)) return value.map((item) => worded(view, item)).join(" ");
  const named = (/** @type {string} */ key) =>
    /^\d+$/.test(key) && Number(key) < view.max_seats ? nameAt(view, Number(key)) : key;
  return Object.entries(value)
    .map(([key, item]) => `${named(key)}: ${worded(view, item)}`)
    .join(", ");
}
