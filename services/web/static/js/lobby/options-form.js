/**
 * Fields for a game's options, from its JSON Schema.
 *
 * @typedef {import("../types.js").GameOffer} GameOffer
 */

import { post } from "../api.js";
import { field, h, select } from "../dom.js";
import { titled } from "../format.js";

/** @param {GameOffer} game @param {Record<string, any>} [current] */
export function optionFields(game, current = {}) {
  return Object.entries(game.options.properties).map(([key, schema]) => {
    if (schema.type === "array") return deckFields(key, schema, current[key] ?? []);
    const control = controlFor(`option:${key}`, schema, current[key] ?? schema.default);
    return control && field(schema.title ?? titled(key), control, schema.description);
  });
}

/** @param {string} name @param {any} schema @param {any} value */
function controlFor(name, schema, value) {
  if (schema.enum)
    return select(
      schema.enum.map((/** @type {string} */ one) => [one, titled(one)]),
      value,
      { name },
    );
  if (schema.type === "boolean") return h("input", { type: "checkbox", name, checked: value });
  if (schema.type !== "integer") return null;
  return h("input", {
    type: "number",
    name,
    value,
    min: schema.minimum,
    max: schema.maximum,
    required: true,
  });
}

/** A list of decks, each a preset or from a file. @param {string} key @param {any} schema @param {any[]} current */
function deckFields(key, schema, current) {
  const box = (/** @type {string} */ label, /** @type {string} */ name, /** @type {boolean} */ checked) =>
    field(label, h("input", { type: "checkbox", name: `option:${key}:${name}`, checked }));
  return h(
    "fieldset.fields",
    {},
    h("legend", {}, schema.title),
    presets(schema).map((preset) => box(titled(preset), preset, current.includes(preset))),
    current.some(Array.isArray) && box("Keep the home-made decks", "kept", true),
    field("Your own deck", h("input", { type: "file", name: `option:${key}:file` }), "A TOML or JSON file."),
  );
}

/** @param {any} schema @returns {string[]} */
const presets = (schema) => schema.items.anyOf.flatMap((/** @type {any} */ choice) => choice.enum ?? []);

/**
 * @param {GameOffer} game @param {Record<string, string>} values @param {Element} within Holds the fields.
 * @param {Record<string, any>} [current]
 */
export async function optionsFrom(game, values, within, current = {}) {
  /** @type {Record<string, unknown>} */
  const options = {};
  for (const [key, schema] of Object.entries(game.options.properties)) {
    const value = values[`option:${key}`];
    if (schema.type === "array") {
      const ticked = (/** @type {any} */ deck) =>
        `option:${key}:${Array.isArray(deck) ? "kept" : deck}` in values;
      const decks = [...new Set([...(current[key] ?? []), ...presets(schema)])].filter(ticked);
      const input = within.querySelector(`[name="option:${key}:file"]`);
      const file = input instanceof HTMLInputElement && input.files?.[0];
      options[key] = file ? [...decks, await post(`/v1/games/${game.id}/deck`, file)] : decks;
    } else if (schema.type === "boolean") options[key] = value !== undefined;
    else if (value !== undefined) options[key] = schema.type === "integer" ? Number(value) : value;
  }
  return options;
}
