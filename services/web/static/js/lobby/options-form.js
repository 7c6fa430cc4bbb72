/** Fields for a game's options, from its JSON Schema. */

/** @import { GameOffer, View } from "../types.js" */

import { lookOf } from "../games/looks.js";
import { gameOffers, Refusal } from "../network/api.js";
import { ask } from "../ui/dialog.js";
import { field, h, select } from "../ui/dom.js";
import { titled } from "../ui/format.js";
import { attempt } from "../ui/toast.js";

/** Each option's schema, with any `$ref` followed. @param {GameOffer} game @returns {[string, any][]} */
const optionSchemas = ({ options }) =>
  Object.entries(options.properties).map(([key, schema]) => [
    key,
    { ...Reflect.get(options, "$defs")?.[schema.$ref?.split("/").pop()], ...schema },
  ]);

/** @param {GameOffer} game @param {Record<string, any>} [current] */
export function optionFields(game, current = {}) {
  return optionSchemas(game).map(([key, schema]) => {
    const own = lookOf(game.id).optionControls?.[key];
    if (own) return own.fields(schema, current[key] ?? schema.default);
    const control = controlFor(`option:${key}`, schema, current[key] ?? schema.default);
    return control && field(schema.title ?? titled(key), control, schema.description);
  });
}

/** @param {string} name @param {any} schema @param {any} value */
function controlFor(name, schema, value) {
  if (schema.enum)
    return select(
      schema.enum.map((/** @type {unknown} */ one) => [`${one}`, titled(`${one}`)]),
      `${value}`,
      { name },
    );
  if (schema.type === "boolean") return h("input", { type: "checkbox", name, checked: value });
  if (schema.type === "string") return h("input", { name, value, maxlength: schema.maxLength });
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

/**
 * Reads the options from a form. An option that has no field is left out.
 * @param {GameOffer} game @param {Element} within Holds the form. @param {Record<string, any>} [current]
 */
export async function optionsFrom(game, within, current = {}) {
  const values = new FormData(within.querySelector("form") ?? undefined);
  /** @type {Record<string, unknown>} */
  const options = {};
  for (const [key, schema] of optionSchemas(game)) {
    const own = lookOf(game.id).optionControls?.[key];
    const text = values.get(`option:${key}`);
    if (own) options[key] = await own.value(schema, current[key] ?? schema.default, values);
    else if (schema.type === "boolean") options[key] = text !== null;
    else if (typeof text !== "string") continue;
    else if (schema.enum) options[key] = schema.enum.find((/** @type {unknown} */ one) => `${one}` === text);
    else options[key] = schema.type === "integer" ? Number(text) : text;
  }
  return options;
}

/**
 * Shows a table's options in a dialog, and hands over those that the player changed.
 * @type {(view: View, words: {title: string, about: string, verb: string},
 *   accept: (changes: Record<string, unknown>) => unknown) => Promise<void>}
 */
export const askForOptions = attempt(async (view, { title, about, verb }, accept) => {
  const game = (await gameOffers()).find(({ id }) => id === view.game);
  if (!game) return;
  ask({ title, about, verb, fields: h(".fields", {}, optionFields(game, view.options)) }, async (_, box) => {
    const changed = Object.entries(await optionsFrom(game, box, view.options)).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(view.options[name]),
    );
    if (!changed.length) throw new Refusal({ code: "no_change", detail: "You haven't changed anything." });
    return accept(Object.fromEntries(changed));
  });
});
