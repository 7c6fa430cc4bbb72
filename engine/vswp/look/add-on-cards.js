/**
 * Cards of add-on decks: one plain design of our own, drawn from what the card is worth.
 *
 * @typedef {{code: string, role: string, value: number, suit?: string, traits?: string[]}} Face
 */

import { card, lettering, smallCard, svg } from "/static/js/kit.js";

const INKS = ["red", "yellow", "green", "blue"];
const ROOM_FOR_A_WORD = 10; // letters; a longer one is squeezed

/** @param {Face} face */
export function addOnName({ code, role, value, suit, traits = [] }) {
  if (traits.includes("one_ring")) return code;
  const worth =
    role === "rank" ? `rank ${value}` : role === "multiplier" ? `times ${value}` : `worth ${value}`;
  return [code, worth, suit && `suit ${suit}`].filter(Boolean).join(", ");
}

const inkOf = (suit = "") => `add-on-${INKS.includes(suit) ? suit : "plain"}`;

/** @param {string} code @param {Face} [face] */
export const smallAddOnCard = (code, face) =>
  smallCard(face ? addOnName(face) : code, inkOf(face?.suit), code);

/** Converts a card from the form that the options use. @param {Record<string, any>} listed @returns {Face} */
export function faceOf({ name, rank, multiplies, special, suit, traits }) {
  const role = rank !== undefined ? "rank" : multiplies !== undefined ? "multiplier" : "special";
  return { code: name, role, value: rank ?? multiplies ?? special, suit: suit?.toLowerCase(), traits };
}

/** @param {Face} face */
export function addOnCard(face) {
  const { code, role, value, suit = "", traits = [] } = face;
  const ring = traits.includes("one_ring");
  const figure = role === "multiplier" ? `×${value}` : role === "special" ? `★${value}` : `${value}`;
  const [first = "", ...rest] = code.split(" ");
  const lines = [first, rest.join(" ")].map((words, line) => {
    const text = lettering(words, 50, 106 + 17 * line, 14, "text.caption");
    if (words.length > ROOM_FOR_A_WORD) {
      text.setAttribute("textLength", "84");
      text.setAttribute("lengthAdjust", "spacingAndGlyphs");
    }
    return text;
  });
  return card(
    addOnName(face),
    inkOf(suit),
    svg("rect.field", { x: 5, y: 5, width: 90, height: 130, rx: 6 }),
    !ring && svg("text.corner", { x: 10, y: 26, "font-size": 21 }, figure),
    ring
      ? svg("circle.band", { cx: 50, cy: 54, r: 22 })
      : lettering(figure, 50, 74, figure.length > 2 ? 32 : 44),
    suit && !code.toLowerCase().includes(suit) && lettering(suit.slice(0, 12), 50, 89, 11, "text.caption"),
    lines,
  );
}
