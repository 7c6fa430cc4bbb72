/** Videtwolle's cards. Each colour also has a shape and its name, for those who see red as green. */

import { card, lettering, mark, smallCard, svg } from "/static/js/kit.js";

/** @type {Record<string, {name: string, shape: string}>} */
export const COLOURS = {
  W: { name: "white", shape: "M0-10A10 10 0 1 1 0 10A10 10 0 1 1 0-10Z" },
  R: { name: "red", shape: "M0-12L11.5 9H-11.5Z" },
  G: { name: "green", shape: "M-9.5-9.5H9.5V1Q9.5 8 0 11.5Q-9.5 8-9.5 1Z" },
};

/** @type {Record<string, {name: string, icon: string}>} */
export const SUITS = {
  P: { name: "Pilot", icon: "M0-10L3-2L10 5V8L2 5L0 9L-2 5L-10 8V5L-3-2Z" },
  F: { name: "Faction", icon: "M-7-9H-5V-8H9L5-3L9 2H-5V10H-7Z" },
  R: { name: "Resource", icon: "M-5-7H5L9-2H-9ZM-9-1H9L0 10Z" },
};

export const SPECIALS = new Map([
  ["The Station", "M-3-3H3V3H-3ZM0-10A10 10 0 1 1 0 10A10 10 0 1 1 0-10ZM0-7A7 7 0 1 0 0 7A7 7 0 1 0 0-7Z"],
  ["The Turret", "M-9 10V6H-6A6 6 0 0 1 0-2L7-10L9-8L3 0A6 6 0 0 1 6 6H9V10Z"],
  ["The Mercenary", "M0-11L2.5-7V3H6V5.5H1.5V11H-1.5V5.5H-6V3H-2.5V-7Z"],
  ["The Gate", "M-9 10V-1A9 9 0 0 1 9-1V10H5V-1A5 5 0 0 0-5-1V10Z"],
]);

/** @param {string} code */
export const videtwolleCardName = ([colour = "", suit = "", number]) =>
  `${COLOURS[colour]?.name} ${SUITS[suit]?.name} ${number}`;

/** @param {string} code */
export function videtwolleCard(code) {
  const [colour, suit, number = ""] = [COLOURS[code.charAt(0)], SUITS[code.charAt(1)], code[2]];
  if (!colour || !suit) return card(code, "black", lettering(code, 50, 78, 22));
  return card(
    videtwolleCardName(code),
    `v-${colour.name}`,
    svg("rect.field", { x: 5, y: 5, width: 90, height: 130, rx: 6 }),
    lettering(number, 20, 35, 32, "text.index"),
    mark(colour.shape, 20, 51, 0.75),
    lettering(colour.name.toUpperCase(), 64, 22, 12, "text.caption"),
    svg("g.emblem", {}, mark(colour.shape, 56, 78, 2.7)),
    svg("g.cutout", {}, mark(suit.icon, 56, colour.name === "red" ? 84 : 78, 1.35)),
    lettering(suit.name.toUpperCase(), 50, 127, 13, "text.caption"),
  );
}

/** @param {string} code */
export function smallVidetwolleCard(code) {
  const [colour, suit] = [COLOURS[code.charAt(0)], SUITS[code.charAt(1)]];
  const shapes = [colour?.shape, suit?.icon].map((d) =>
    svg("svg", { viewBox: "-13 -13 26 26", "aria-hidden": "true" }, mark(d ?? "", 0, 0)),
  );
  return smallCard(videtwolleCardName(code), `v-${colour?.name}`, shapes[0], code.charAt(2), shapes[1]);
}

/** @param {string} name @param {string} icon */
export function specialCard(name, icon) {
  const field = svg("rect.field", { x: 5, y: 5, width: 90, height: 130, rx: 6 });
  const caption = lettering(name.slice(4).toUpperCase(), 50, 120, 11, "text.caption");
  return card(name, "v-special", field, mark(icon, 50, 60, 2.8), caption);
}

/** The shape of a colour, to stand beside a number. @param {string} letter */
export function colourSign(letter) {
  const colour = COLOURS[letter];
  const props = { viewBox: "-13 -13 26 26", class: `sign-${colour?.name}`, "aria-hidden": "true" };
  return svg("svg.sign", props, mark(colour?.shape ?? "", 0, 0));
}
