import { saveCsv } from "../browser/download.js";
import { fetchText } from "../network/api.js";
import { button, entered } from "./dom.js";
import { inputField } from "./layout.js";
import { attempt } from "./toast.js";

/**
 * Controls that narrow a list to one day in the visitor's time zone, and download the list as CSV.
 * @param {string} path The list's route. @param {string} fileName @param {() => Promise<unknown>} reload
 */
export function dayFilter(path, fileName, reload) {
  const download = attempt(async () =>
    saveCsv(fileName, await fetchText(path, { ...filter.span, format: "csv" })),
  );
  /** @param {Event} event */
  function onchange(event) {
    const [since, until] = ["00:00", "24:00"].map((time) => Date.parse(`${entered(event)}T${time}`));
    // While a year is being typed, it passes through ones that are too early to ask for.
    filter.span = since >= Date.UTC(2000) ? { since, until } : {};
    attempt(reload)();
  }
  const filter = {
    /** @type {{since?: number, until?: number}} */
    span: {},
    controls: () => [
      inputField("On this day", { type: "date", onchange }),
      button("Download as CSV", download),
    ],
  };
  return filter;
}
