/** The option `add_ons`: a list of decks, each a preset or from a file. */

import { button, dialog, field, h, offerOf, post, Refusal, titled } from "/static/js/kit.js";
import { addOnCard, faceOf } from "./add-on-cards.js";

/** @param {any} schema */
const presets = (schema) => Object.keys(schema["x-presets"]);

/** A button that shows every card of these decks. @param {(string | object[])[]} [decks] */
export function seeTheCards(decks = []) {
  const show = () => {
    const known = offerOf("vswp")?.options.properties.add_ons["x-presets"];
    const sections = decks.map((deck) => {
      const [title, cards] =
        typeof deck === "string" ? [titled(deck), known[deck]] : ["A home-made deck", deck];
      return [h("h3", {}, title), h(".add-on-deck", {}, cards.map(faceOf).map(addOnCard))];
    });
    dialog("Add-on decks", sections);
  };
  return decks.length > 0 && button("See the cards", show);
}

/** Reads a deck file, which fails if the file has changed since it was chosen. @param {File} file */
async function cardsIn(file) {
  const bytes = await file.arrayBuffer().catch(() => {
    const detail = `The file ${file.name} has changed since you chose it. Choose it again.`;
    throw new Refusal({ code: "invalid_deck", detail });
  });
  return post("/v1/games/vswp/deck", new Blob([bytes]));
}

/** @param {string} label @param {string} value @param {boolean} checked */
const box = (label, value, checked) =>
  field(label, h("input", { type: "checkbox", name: "decks", value, checked }));

/** @type {import("/static/js/kit.js").OptionControl} */
export const addOnDecks = {
  preview: seeTheCards,

  fields: (schema, current) =>
    h(
      "fieldset.fields",
      {},
      h("legend", {}, schema.title),
      presets(schema).map((preset) => box(titled(preset), preset, current.includes(preset))),
      current.some(Array.isArray) && box("Keep the home-made decks", "kept", true),
      field("Your own deck", h("input", { type: "file", name: "deck-file" }), "A TOML or JSON file."),
    ),

  async value(schema, current, form) {
    const ticked = form.getAll("decks");
    const decks = [...new Set([...current, ...presets(schema)])].filter((deck) =>
      ticked.includes(Array.isArray(deck) ? "kept" : deck),
    );
    const file = form.get("deck-file");
    return file instanceof File && file.name ? [...decks, await cardsIn(file)] : decks;
  },
};
