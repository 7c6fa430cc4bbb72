/** A hand's totals in its three colours. */

import { h } from "/static/js/kit.js";
import { COLOURS, colourSign } from "./cards.js";

/** @param {string[]} cards @param {string} colour */
const total = (cards, colour) =>
  cards.reduce((sum, code) => sum + (code[0] === colour ? Number(code[2]) : 0), 0);

/** @param {string[]} cards @param {string} colour */
export const inColour = (cards, colour) =>
  h(
    "span.total",
    {},
    colourSign(colour),
    h("span.colour", {}, `${COLOURS[colour]?.name} `),
    total(cards, colour),
  );

/** @param {string[]} cards */
export const strength = (cards) =>
  h(
    ".strength",
    { role: "group", "aria-label": "Strength" },
    [..."WRG"].map((colour) => inColour(cards, colour)),
  );
