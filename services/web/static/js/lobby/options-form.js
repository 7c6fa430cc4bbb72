/**
 * Fields for a game's options, from its JSON Schema.
 *
 * @typedef {import("../types.js").GameOffer} GameOffer
 */

import { field, h, select } from "../dom.js";
import { titled } from "../format.js";

/** @param {GameOffer} game @param {Record<string, any>} [current] */
export function optionFields(game, current = {}) {
  return Object.entries(game.options.properties).map(([key, schema]) => {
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

/** @param {GameOffer} game @param {Record<string, string>} values */
export function optionsFrom(game, values) {
  /** @type {Record<string, unknown>} */
  const options = {};
  for (const [key, schema] of Object.entries(game.options.properties)) {
    const value = values[`option:${key}`];
    if (schema.type === "boolean") options[key] = value !== undefined;
    else if (value !== undefined) options[key] = schema.type === "integer" ? Number(value) : value;
  }
  return options;
}
