/** The pieces of markup that most pages are made of. */

/** @import { Child, Props } from "./dom.js" */

import { button, field, h } from "./dom.js";
import { attempt } from "./toast.js";

/** @param {string} title @param {...Child} content */
export const panel = (title, ...content) =>
  h("section.panel", { "data-key": title }, h("h2", {}, title), content);

/** Text that a player chose, isolated so that right-to-left letters can't reorder its neighbours. @param {Child} text */
export const bdi = (text) => h("bdi", {}, text);

/** @param {...Child} text */
export const note = (...text) => h("p.muted", {}, text);

/** @param {...Child} buttons */
export const buttonRow = (...buttons) => h(".row", {}, buttons);

/**
 * A button that makes a request, and shows the player any refusal.
 * @param {string} label @param {() => Promise<unknown>} action @param {Props} [props]
 */
export const actionButton = (label, action, props) => button(label, attempt(action), props);

/**
 * A row of a `ul.listing`.
 * @param {string | number} key @param {Child} title @param {Child} detail @param {...Child} controls
 */
export const listItem = (key, title, detail, ...controls) =>
  h("li", { "data-key": key }, h("div", {}, title, h("span.muted", {}, detail)), controls);

/** @param {string} label @param {Props} props @param {string} [hint] */
export const inputField = (label, props, hint) => field(label, h("input", props), hint);
