/** The tab that shows the service's health, and the tables that need a look. */

/** @import { Outline } from "./table-card.js" */

import { timeOfDay } from "../ui/format.js";
import { note } from "../ui/layout.js";
import { tableEntry } from "./finder.js";
import { health, LANES, processEntry, setAside } from "./health.js";
import { listing } from "./lists.js";
import { ask } from "./session.js";
import { size, span } from "./units.js";

export async function serviceTab() {
  /** @type {import("./health.js").Survey} */
  const survey = await ask("operator/health");
  const updated = note(`As of ${timeOfDay(survey.at)}`);
  if (!survey.redis) return [updated, health(survey)];
  /** @type {{stuck: {table: Outline, lane: string | null, since: number}[], growing: {table: Outline, bytes_per_minute: number}[]}} */
  const { stuck, growing } = await ask("operator/tables");
  return [
    updated,
    health(survey),
    setAside(survey),
    listing(
      "Stuck tables",
      "No table is overdue or paused.",
      stuck.map(({ table, lane, since }) =>
        tableEntry(table, lane ? `${LANES[lane] ?? lane} overdue by ${span(survey.at - since)}` : "Paused"),
      ),
    ),
    listing(
      "Growing fastest",
      "Nothing has been played just now.",
      growing.map(({ table, bytes_per_minute }) => tableEntry(table, `${size(bytes_per_minute)} a minute`)),
    ),
    listing(
      "Processes",
      "None has reported.",
      survey.processes.map((one) => processEntry(one, survey.at)),
    ),
  ];
}
