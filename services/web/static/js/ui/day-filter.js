import { entered, field, h } from "./dom.js";

/**
 * A field that narrows a list to one day in the visitor's own time zone.
 * @param {(span: {since?: number, until?: number}) => void} chosen
 */
export function dayFilter(chosen) {
  /** @param {Event} event */
  const onchange = (event) => {
    const [since, until] = ["00:00", "24:00"].map((time) => Date.parse(`${entered(event)}T${time}`));
    // While a year is being typed, it passes through ones that are too early to ask for.
    chosen(since >= Date.UTC(2000) ? { since, until } : {});
  };
  return field("On this day", h("input", { type: "date", onchange }));
}
