/** The page that shows every card of the deck. */

import { fan, h, titled } from "/static/js/kit.js";
import { COLOURS, SPECIALS, SUITS, specialCard, videtwolleCard } from "./cards.js";

/** @type {Record<string, string>} */
const USES = {
  W: "The Encounter: the best two hands in white go on to fight.",
  R: "The Challenger attacks with red.",
  G: "The Dominate defends with green.",
};

/** @param {import("/static/js/kit.js").Visit} visit */
export async function deckPage({ draw }) {
  const section = (
    /** @type {string} */ title,
    /** @type {string=} */ about,
    /** @type {Element[]} */ rows,
  ) => h("section.panel.deck", {}, h("h2", {}, title), h("p.muted", {}, about), h(".row", {}, rows));
  const colours = Object.entries(COLOURS).map(([colour, { name }]) => {
    const suits = Object.entries(SUITS).map(([suit, { name }]) =>
      fan(
        `${name}s`,
        [1, 2, 3, 4, 5].map((number) => videtwolleCard(`${colour}${suit}${number}`)),
      ),
    );
    return section(titled(name), USES[colour], suits);
  });
  const specials = fan(
    "Specials",
    [...SPECIALS].map(([name, icon]) => specialCard(name, icon)),
  );
  draw("The Videtwolle deck", [
    h("h1", {}, "The Videtwolle deck"),
    h(
      "p.lede",
      {},
      "Three colours, three suits, and the numbers 1 to 5. Ties go to Pilots, then Factions, then Resources.",
    ),
    colours,
    section("The specials", "They belong to the deck, but this game never deals them.", [specials]),
  ]);
}
