/** The control for the option `add_ons`: a list of decks, each a preset or from a file. */

import { field, h, post, titled } from "/static/js/kit.js";

/** @param {any} schema @returns {string[]} */
const presets = (schema) => schema.items.anyOf.flatMap((/** @type {any} */ choice) => choice.enum ?? []);

/** @param {string} label @param {string} value @param {boolean} checked */
const box = (label, value, checked) =>
  field(label, h("input", { type: "checkbox", name: "decks", value, checked }));

/** @type {import("/static/js/kit.js").OptionControl} */
export const addOnDecks = {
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
    return file instanceof File && file.name ? [...decks, await post("/v1/games/vswp/deck", file)] : decks;
  },
};
