import { h } from "./dom.js";

/**
 * A warning to show above a list that the API has marked `partial`.
 * @param {unknown} isPartial @param {string} things What the lists hold, such as "tables".
 */
export const partialNote = (isPartial, things) =>
  Boolean(isPartial) &&
  h("p.partial", { role: "status" }, `Part of the card room is down, so some ${things} may be missing.`);
